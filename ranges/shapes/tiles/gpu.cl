// The items of a group stand in rows of SPAN, and each takes DEPTH elements of the tile: down its
// column, or along its row if SIDEWAYS. Follows common.cl.

// From one of an item's elements to its next.
#define ROW_STEP (SIDEWAYS ? 0 : GROUP / SPAN)
#define COLUMN_STEP (SIDEWAYS ? SPAN : 0)

// Copies all of an item's elements, which lie in the interior. It loads them before it stores any.
KILN_INLINE void copy_interior(KILN_PARAMS GroupTile tile, long row, long column) {
  Item values[DEPTH];
#pragma unroll
  for (int e = 0; e < DEPTH; ++e) {
    values[e] = tile_load_inner(KILN_ARGS tile, row + e * ROW_STEP, column + e * COLUMN_STEP);
  }
#pragma unroll
  for (int e = 0; e < DEPTH; ++e) {
    tile_store(KILN_ARGS tile, row + e * ROW_STEP, column + e * COLUMN_STEP, values[e]);
  }
}

// The same for BATCH elements anywhere in the shape.
KILN_INLINE void copy_batch(KILN_PARAMS GroupTile tile, long row, long column) {
  Item values[BATCH];
#pragma unroll
  for (int e = 0; e < BATCH; ++e) {
    values[e] = tile_load(KILN_ARGS tile, row + e * ROW_STEP, column + e * COLUMN_STEP);
  }
#pragma unroll
  for (int e = 0; e < BATCH; ++e) {
    tile_store(KILN_ARGS tile, row + e * ROW_STEP, column + e * COLUMN_STEP, values[e]);
  }
}

// One by one, for a batch that may reach beyond the shape.
KILN_INLINE void copy_partial_batch(KILN_PARAMS GroupTile tile, long row, long column) {
#pragma unroll 1
  for (int e = 0;
       e < BATCH && row + e * ROW_STEP < tile.rows && column + e * COLUMN_STEP < tile.width; ++e) {
    const long r = row + e * ROW_STEP;
    const long c = column + e * COLUMN_STEP;
    tile_store(KILN_ARGS tile, r, c, tile_load(KILN_ARGS tile, r, c));
  }
}

kernel KILN_GROUP(GROUP) void tiles(KILN_PARAMS TILE_PARAMS, INTERIOR_PARAMS) {
  const uint item = get_local_id(0);
  const GroupTile tile = tile_of_group(TILE_ARGS);
  const long row = tile.top + item / SPAN;
  const long column = tile.left + item % SPAN;
  if ((EDGES || DEPTH > 1) && tile.outer >= outer_low && tile.outer < outer_high &&
      row >= row_low && column >= column_low && row + (DEPTH - 1) * ROW_STEP < row_high &&
      column + (DEPTH - 1) * COLUMN_STEP < column_high) {
    copy_interior(KILN_ARGS tile, row, column);
  } else {
#pragma unroll 1
    for (int first = 0; first < DEPTH; first += BATCH) {
      const long r = row + first * ROW_STEP;
      const long c = column + first * COLUMN_STEP;
      if (BATCH > 1 && r + (BATCH - 1) * ROW_STEP < rows && c + (BATCH - 1) * COLUMN_STEP < width) {
        copy_batch(KILN_ARGS tile, r, c);
      } else {
        copy_partial_batch(KILN_ARGS tile, r, c);
      }
    }
  }
}
