// The totals of a tile, where each item of a grid of DOWN x ACROSS adds its own pairs. It has
// ROWS_EACH x COLUMNS_EACH of them, in runs that lie a grid's side apart.

// Neighbouring items make up a patch, so that they read few different words of either side.
KILN_INLINE int2 place_in_grid(void) {
  const uint item = get_local_id(0);
#if ACROSS > 8 && DOWN >= 4
  const uint patch = item / 32;
  return (int2)(patch % (ACROSS / 8) * 8 + item % 8, patch / (ACROSS / 8) * 4 + item / 8 % 4);
#else
  return (int2)(item % ACROSS, item / ACROSS);
#endif
}

KILN_INLINE int row_of(int r) {
  return (r / LEFT_RUN * DOWN + place_in_grid().y) * LEFT_RUN + r % LEFT_RUN;
}

KILN_INLINE int column_of(int c) {
  return (c / RIGHT_RUN * ACROSS + place_in_grid().x) * RIGHT_RUN + c % RIGHT_RUN;
}

typedef struct {
  Acc at[ROWS_EACH][COLUMNS_EACH];
#if RIGHT_FIXED
  RIGHT_VALUE fixed[COLUMNS_EACH];
#endif
} Totals;

KILN_INLINE void add_line(KILN_PARAMS Totals* totals, local const LEFT_WORD* lefts,
                          local const RIGHT_WORD* rights, int k, bool fresh) {
  LEFT_NEIGHBOURS a[ROWS_EACH / LEFT_RUN];
  RIGHT_NEIGHBOURS b[COLUMNS_EACH / RIGHT_RUN];
  UNROLLED for (int r = 0; r < ROWS_EACH; r += LEFT_RUN) {
    a[r / LEFT_RUN] = *(local const LEFT_NEIGHBOURS*)(lefts + k * LEFT_PITCH + row_of(r));
  }
  UNROLLED for (int c = 0; c < COLUMNS_EACH; c += RIGHT_RUN) {
#if RIGHT_FIXED
    b[c].words[0] = totals->fixed[c];
#else
    b[c / RIGHT_RUN] = *(local const RIGHT_NEIGHBOURS*)(rights + k * RIGHT_PITCH + column_of(c));
#endif
  }
  UNROLLED for (int r = 0; r < ROWS_EACH; ++r) {
    UNROLLED for (int turn = 0; turn < COLUMNS_EACH; ++turn) {
      // Back and forth, so that each pair shares an operand with the one before.
      const int c = r % 2 == 0 ? turn : COLUMNS_EACH - 1 - turn;
      const LEFT_VALUE x = a[r / LEFT_RUN].words[r % LEFT_RUN];
      const RIGHT_VALUE y = b[c / RIGHT_RUN].words[c % RIGHT_RUN];
      totals->at[r][c] = fresh ? pair(x, y) : add_pair(totals->at[r][c], x, y);
    }
  }
}

// Adds the first `count` lines. The totals are not yet set if `fresh`, except in a product.
KILN_INLINE void add_lines(KILN_PARAMS Totals* totals, local const LEFT_WORD* lefts,
                           local const RIGHT_WORD* rights, int count, bool fresh) {
  if (!PRODUCT && fresh) {
    add_line(KILN_ARGS totals, lefts, rights, 0, true);
  } else {
    add_line(KILN_ARGS totals, lefts, rights, 0, false);
  }
  if (UNROLL > 1 && (PRODUCT || count == DEPTH)) {
    UNROLLED_BY(UNROLL)
    for (int k = 1; k < DEPTH; ++k) add_line(KILN_ARGS totals, lefts, rights, k, false);
  } else {
    KILN_SELDOM for (int k = 1; k < count; ++k) add_line(KILN_ARGS totals, lefts, rights, k, false);
  }
}

// No work is left over from one step to the next.
KILN_INLINE void start(Totals* totals) {}
KILN_INLINE void complete(Totals* totals) {}
