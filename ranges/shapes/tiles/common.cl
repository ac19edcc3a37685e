// What the tiled forms share. They store what they load at each place of a shape of
// outers x rows x middles x width, and each group takes one tile of rows x width. The hooks:
//   Item load(place);  Item load_inner(place);  void store(place, Item),
// where a place is (i, start, outer, row, middle): see walk.hpp. `load_inner` makes no edge tests,
// and so may be called only in the interior.

#if !EDGES
#define load load_inner
#endif

// `across` tiles cover a row, and `down` of those a plane.
#define TILE_PARAMS                                                                              \
  long rows, long middles, long width, long tile_rows, long tile_width, uint across, uint down, \
      uint first_group
#define TILE_ARGS rows, middles, width, tile_rows, tile_width, across, down, first_group

#define INTERIOR_PARAMS \
  long outer_low, long outer_high, long row_low, long row_high, long column_low, long column_high

typedef struct {
  long rows, middles, width;  // Of the whole shape.
  long outer, middle;         // The tile's plane.
  long top, left;
} GroupTile;

KILN_INLINE GroupTile tile_of_group(TILE_PARAMS) {
  const uint number = first_group + get_group_id(0);
  const uint plane = number / across / down;
  GroupTile tile;
  tile.rows = rows;
  tile.middles = middles;
  tile.width = width;
  // A few long rows are walked together, so that a stencil finds the row above still in the cache.
  tile.left = (SIDEWAYS ? number / down % across : number % across) * tile_width;
  tile.top = (SIDEWAYS ? number % down : number / across % down) * tile_rows;
  tile.outer = MIDDLES ? plane / (uint)middles : plane;
  tile.middle = MIDDLES ? plane % (uint)middles : 0;
  return tile;
}

// The flat index of a row's first column. Rows and columns count from the plane's corner.
KILN_INLINE long tile_row_start(GroupTile tile, long row) {
  return ((tile.outer * tile.rows + row) * tile.middles + tile.middle) * tile.width;
}

KILN_INLINE Item tile_load(KILN_PARAMS GroupTile tile, long row, long column) {
  const long start = tile_row_start(tile, row);
  return load(start + column, start, tile.outer, row, tile.middle);
}

KILN_INLINE Item tile_load_inner(KILN_PARAMS GroupTile tile, long row, long column) {
  const long start = tile_row_start(tile, row);
  return load_inner(start + column, start, tile.outer, row, tile.middle);
}

KILN_INLINE void tile_store(KILN_PARAMS GroupTile tile, long row, long column, Item value) {
  const long start = tile_row_start(tile, row);
  store(start + column, start, tile.outer, row, tile.middle, value);
}
