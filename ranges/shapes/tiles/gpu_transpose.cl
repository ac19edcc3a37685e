// A tile passes through local memory, since the neighbours in memory of the loads or of the stores
// lie down its columns. A LIGHT body has a second copy, without tests, for tiles that lie wholly
// within the shape. Follows common.cl.

// The extra column keeps the elements of a column in different banks.
typedef Item StagedRow[TILE_WIDTH + 1];

// The place in a tile of its element number `e`, counted along the rows or down the columns.
KILN_INLINE uint row_in_tile(bool down, uint e) { return down ? e % TILE_ROWS : e / TILE_WIDTH; }
KILN_INLINE uint column_in_tile(bool down, uint e) { return down ? e / TILE_ROWS : e % TILE_WIDTH; }

KILN_INLINE bool tile_is_whole(GroupTile tile) {
  return tile.top + TILE_ROWS <= tile.rows && tile.left + TILE_WIDTH <= tile.width;
}

KILN_INLINE void load_staged(KILN_PARAMS GroupTile tile, bool whole, uint e, local StagedRow* staged) {
  const uint r = row_in_tile(LOADS_DOWN, e), c = column_in_tile(LOADS_DOWN, e);
  if (whole || (tile.top + r < tile.rows && tile.left + c < tile.width)) {
    staged[r][c] = tile_load(KILN_ARGS tile, tile.top + r, tile.left + c);
  }
}

KILN_INLINE void store_staged(KILN_PARAMS GroupTile tile, bool whole, uint e, local StagedRow* staged) {
  const uint r = row_in_tile(STORES_DOWN, e), c = column_in_tile(STORES_DOWN, e);
  if (whole || (tile.top + r < tile.rows && tile.left + c < tile.width)) {
    tile_store(KILN_ARGS tile, tile.top + r, tile.left + c, staged[r][c]);
  }
}

kernel KILN_GROUP(GROUP) void tiles(KILN_PARAMS TILE_PARAMS) {
  local StagedRow staged[TILE_ROWS];
  const uint item = get_local_id(0);
  const uint area = TILE_ROWS * TILE_WIDTH;
  const GroupTile tile = tile_of_group(TILE_ARGS);
  if (LIGHT && tile_is_whole(tile)) {
#pragma unroll 16
    for (uint k = 0; k < area; k += GROUP) load_staged(KILN_ARGS tile, true, k + item, staged);
  } else {
#pragma unroll 1
    for (uint k = 0; k < area; k += GROUP) load_staged(KILN_ARGS tile, false, k + item, staged);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LIGHT && tile_is_whole(tile)) {
#pragma unroll 16
    for (uint k = 0; k < area; k += GROUP) store_staged(KILN_ARGS tile, true, k + item, staged);
  } else {
#pragma unroll 1
    for (uint k = 0; k < area; k += GROUP) store_staged(KILN_ARGS tile, false, k + item, staged);
  }
}
