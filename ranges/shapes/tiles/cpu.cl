// One item walks a whole tile, row by row, and takes the interior in packs. Follows common.cl.

// Marks a loop over single elements, which seldom runs if there are packs.
#if KILN_PACK > 1
#define SINGLY KILN_SELDOM
#else
#define SINGLY
#endif

KILN_INLINE void copy_inner_pack(KILN_PARAMS GroupTile tile, long row, long column) {
  const long start = tile_row_start(tile, row);
  Item values[KILN_PACK];
  load_inner_pack(start + column, start, tile.outer, row, tile.middle, values);
  store_pack(start + column, start, tile.outer, row, tile.middle, values);
}

kernel KILN_GROUP(1) void tiles(KILN_PARAMS TILE_PARAMS, INTERIOR_PARAMS) {
  const GroupTile tile = tile_of_group(TILE_ARGS);
  const long right = min(tile.left + tile_width, width);
  for (long row = tile.top; row < min(tile.top + tile_rows, rows); ++row) {
    const bool inside =
        tile.outer >= outer_low && tile.outer < outer_high && row >= row_low && row < row_high;
    const long inner_end = inside ? min(column_high, right) : 0;
    // This runs twice if the row starts with an edge, so that the code for edges stands only once.
    KILN_SELDOM for (long column = tile.left; column < right;) {
      const bool early = EDGES && inside && column < column_low;
#if KILN_PACK > 1
      for (; !early && column + KILN_PACK <= inner_end; column += KILN_PACK) {
        copy_inner_pack(KILN_ARGS tile, row, column);
      }
#endif
#if EDGES && (LIGHT || KILN_PACK == 1)
      SINGLY for (; !early && column < inner_end; ++column) {
        tile_store(KILN_ARGS tile, row, column, tile_load_inner(KILN_ARGS tile, row, column));
      }
#endif
      SINGLY for (const long end = early ? min(column_low, right) : right; column < end; ++column) {
        tile_store(KILN_ARGS tile, row, column, tile_load(KILN_ARGS tile, row, column));
      }
    }
  }
}
