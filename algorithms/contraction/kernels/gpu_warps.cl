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

typedef struct {
  Acc at[ROWS_EACH][COLUMNS_EACH];
} Totals;

KILN_INLINE void add_lines(KILN_PARAMS Totals* totals, local const LEFT_WORD* lefts,
                           local const RIGHT_WORD* rights, int count, bool fresh) {
  const int2 corner = corner_of_patch();
  UNROLLED for (int k = 0; k < DEPTH; k += KILN_BLOCK_DEPTH) {
    KilnFragment b[PATCH_COLUMNS / KILN_BLOCK];
    UNROLLED for (int c = 0; c < PATCH_COLUMNS / KILN_BLOCK; ++c) {
      b[c] = kiln_load_fragment(rights + k * RIGHT_PITCH + corner.x + c * KILN_BLOCK, RIGHT_PITCH);
    }
    UNROLLED for (int r = 0; r < PATCH_ROWS / KILN_BLOCK; ++r) {
      const KilnFragment a =
          kiln_load_fragment(lefts + k * LEFT_PITCH + corner.y + r * KILN_BLOCK, LEFT_PITCH);
      UNROLLED for (int c = 0; c < PATCH_COLUMNS / KILN_BLOCK; ++c) {
        kiln_multiply_fragments(a, b[c], totals->at[2 * r] + c * KILN_BLOCK_COLUMNS_EACH,
                                totals->at[2 * r + 1] + c * KILN_BLOCK_COLUMNS_EACH);
      }
    }
  }
}
