// The totals of a tile of a product, where warps multiply blocks of 16 x 16 on matrix units. Each
// warp has a patch of such blocks, of which each of its items holds ROWS_EACH x COLUMNS_EACH totals.

#define PATCH_ROWS (ROWS_EACH / KILN_BLOCK_ROWS_EACH * KILN_BLOCK)
#define PATCH_COLUMNS (COLUMNS_EACH / KILN_BLOCK_COLUMNS_EACH * KILN_BLOCK)

KILN_INLINE int2 corner_of_patch(void) {
  const uint warp = get_local_id(0) / KILN_BLOCK_ITEMS;
  const uint across = RIGHT_TILE / PATCH_COLUMNS;
  return (int2)(warp % across * PATCH_COLUMNS, warp / across * PATCH_ROWS);
}

KILN_INLINE int row_of(int r) {
  return corner_of_patch().y + r / KILN_BLOCK_ROWS_EACH * KILN_BLOCK + kiln_block_row() +
         r % KILN_BLOCK_ROWS_EACH;
}

KILN_INLINE int column_of(int c) {
  return corner_of_patch().x + c / KILN_BLOCK_COLUMNS_EACH * KILN_BLOCK + kiln_block_column() +
         c % KILN_BLOCK_COLUMNS_EACH;
}

#define BLOCKS_DOWN (PATCH_ROWS / KILN_BLOCK)
#define BLOCKS_ACROSS (PATCH_COLUMNS / KILN_BLOCK)
// The lower blocks lag one product behind. So after a barrier, the units have work while the next
// fragments are loaded.
#define LAGGING (BLOCKS_DOWN / 2)
#define PROMPT (BLOCKS_DOWN - LAGGING)

typedef struct {
  Acc at[ROWS_EACH][COLUMNS_EACH];
  KilnFragment a[BLOCKS_DOWN], b[BLOCKS_ACROSS];
} Totals;

KILN_INLINE void multiply_row(Totals* totals, int r) {
  UNROLLED for (int c = 0; c < BLOCKS_ACROSS; ++c) {
    kiln_multiply_fragments(totals->a[r], totals->b[c],
                            totals->at[2 * r] + c * KILN_BLOCK_COLUMNS_EACH,
                            totals->at[2 * r + 1] + c * KILN_BLOCK_COLUMNS_EACH);
  }
}

KILN_INLINE void start(Totals* totals) {
  UNROLLED for (int r = 0; r < BLOCKS_DOWN; ++r) totals->a[r] = kiln_zero_fragment();
  UNROLLED for (int c = 0; c < BLOCKS_ACROSS; ++c) totals->b[c] = kiln_zero_fragment();
}

KILN_INLINE void complete(Totals* totals) {
  UNROLLED for (int r = PROMPT; r < BLOCKS_DOWN; ++r) multiply_row(totals, r);
}

KILN_INLINE void add_lines(KILN_PARAMS Totals* totals, local const LEFT_WORD* lefts,
                           local const RIGHT_WORD* rights, int count, bool fresh) {
  const int2 corner = corner_of_patch();
  UNROLLED for (int k = 0; k < DEPTH; k += KILN_BLOCK_DEPTH) {
    local const LEFT_WORD* const left = lefts + k * LEFT_PITCH + corner.y;
    KilnFragment b[BLOCKS_ACROSS];
    UNROLLED for (int c = 0; c < BLOCKS_ACROSS; ++c) {
      b[c] = kiln_load_fragment(rights + k * RIGHT_PITCH + corner.x + c * KILN_BLOCK, RIGHT_PITCH);
    }
    UNROLLED for (int r = 0; r < PROMPT; ++r) {
      totals->a[r] = kiln_load_fragment(left + r * KILN_BLOCK, LEFT_PITCH);
    }
    complete(totals);
    UNROLLED for (int r = PROMPT; r < BLOCKS_DOWN; ++r) {
      totals->a[r] = kiln_load_fragment(left + r * KILN_BLOCK, LEFT_PITCH);
    }
    UNROLLED for (int c = 0; c < BLOCKS_ACROSS; ++c) totals->b[c] = b[c];
    UNROLLED for (int r = 0; r < PROMPT; ++r) multiply_row(totals, r);
  }
}
