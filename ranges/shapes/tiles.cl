// Stores what it loads at each place of a shape of outers x rows x middles x width. Each group
// takes one tile of rows x width.

#define START(row) (((outer * rows + (row)) * middles + middle) * width)
#define LOAD(hook, row, column) hook(START(row) + (column), START(row), outer, row, middle)
#define WITH(hook, row, column, x) hook(START(row) + (column), START(row), outer, row, middle, x)

// `load_inner` makes no edge tests, and so may be called only within the bounds.
#if !EDGES && !TURNED
#define load load_inner
#endif

// Marks a loop over single elements on a CPU, which is a seldom one if there are packs.
#if KILN_PACK > 1
#define SINGLY KILN_SELDOM
#else
#define SINGLY
#endif

#if TURNED
// The place of a tile's element number e, counted along the rows or down the columns.
#define TILE_ROW(down, e) ((down) ? (e) % TILE_ROWS : (e) / TILE_WIDTH)
#define TILE_COLUMN(down, e) ((down) ? (e) / TILE_ROWS : (e) % TILE_WIDTH)
// Runs `statement` on this item's elements (r, c). A LIGHT one has a copy for whole tiles.
#define OVER_TILE(down, statement)                                                  \
  if (LIGHT && top + TILE_ROWS <= rows && left + TILE_WIDTH <= width) {             \
    _Pragma("unroll 16") for (uint k = 0; k < TILE_ROWS * TILE_WIDTH; k += GROUP) { \
      const uint r = TILE_ROW(down, k + item), c = TILE_COLUMN(down, k + item);     \
      statement;                                                                    \
    }                                                                               \
  } else {                                                                          \
    _Pragma("unroll 1") for (uint k = 0; k < TILE_ROWS * TILE_WIDTH; k += GROUP) {  \
      const uint r = TILE_ROW(down, k + item), c = TILE_COLUMN(down, k + item);     \
      if (top + r < rows && left + c < width) statement;                            \
    }                                                                               \
  }
#endif

// Loads `count` elements, a step apart, before it stores any.
#define RUN(hook, count, row, column)                                     \
  Item values[count];                                                     \
  _Pragma("unroll") for (int e = 0; e < count; ++e) {                     \
    values[e] = LOAD(hook, row + e * row_step, column + e * column_step); \
  }                                                                       \
  _Pragma("unroll") for (int e = 0; e < count; ++e) {                     \
    WITH(store, row + e * row_step, column + e * column_step, values[e]); \
  }

kernel KILN_GROUP(GROUP) void tiles(
    KILN_PARAMS long rows, long middles, long width, long tile_rows, long tile_width, uint across,
    uint down, uint first_group, long outer_low, long outer_high, long row_low, long row_high,
    long column_low, long column_high) {
  const uint item = get_local_id(0);
  const uint tile = first_group + get_group_id(0);
  const uint plane = tile / across / down;
  // A few long rows are walked together, so that a stencil finds the row above still in the cache.
  const long left = (SIDEWAYS ? tile / down % across : tile % across) * tile_width;
  const long top = (SIDEWAYS ? tile % down : tile / across % down) * tile_rows;
  const long outer = MIDDLES ? plane / (uint)middles : plane;
  const long middle = MIDDLES ? plane % (uint)middles : 0;

#if TURNED
  // One side's neighbours in memory lie down the columns, so the tile passes through local memory.
  // The extra column keeps those off one bank.
  local Item held[TILE_ROWS][TILE_WIDTH + 1];
  OVER_TILE(LOADS_DOWN, held[r][c] = LOAD(load, top + r, left + c))
  barrier(CLK_LOCAL_MEM_FENCE);
  OVER_TILE(STORES_DOWN, WITH(store, top + r, left + c, held[r][c]))

#elif GROUP == 1
  const long right = min(left + tile_width, width);
  for (long row = top; row < min(top + tile_rows, rows); ++row) {
    const bool inside = outer >= outer_low && outer < outer_high && row >= row_low && row < row_high;
    const long inner_end = inside ? min(column_high, right) : 0;
    // Twice round where an edge comes first, so that the code for single elements stands once.
    KILN_SELDOM for (long column = left; column < right;) {
      const bool early = EDGES && inside && column < column_low;
#if KILN_PACK > 1
      for (; !early && column + KILN_PACK <= inner_end; column += KILN_PACK) {
        Item values[KILN_PACK];
        WITH(load_inner_pack, row, column, values);
        WITH(store_pack, row, column, values);
      }
#endif
#if EDGES && (LIGHT || KILN_PACK == 1)
      SINGLY for (; !early && column < inner_end; ++column) {
        WITH(store, row, column, LOAD(load_inner, row, column));
      }
#endif
      SINGLY for (const long end = early ? min(column_low, right) : right; column < end; ++column) {
        WITH(store, row, column, LOAD(load, row, column));
      }
    }
  }

#else
  // The items stand in rows of SPAN, and each takes DEPTH elements.
  const long row = top + item / SPAN;
  const long column = left + item % SPAN;
  const int row_step = SIDEWAYS ? 0 : GROUP / SPAN;
  const int column_step = SIDEWAYS ? SPAN : 0;
  if ((EDGES || DEPTH > 1) && outer >= outer_low && outer < outer_high && row >= row_low &&
      column >= column_low &&
      row + (DEPTH - 1) * row_step < row_high && column + (DEPTH - 1) * column_step < column_high) {
    RUN(load_inner, DEPTH, row, column)
  } else {
#pragma unroll 1
    for (int first = 0; first < DEPTH; first += BATCH) {
      const long r = row + first * row_step;
      const long c = column + first * column_step;
      if (BATCH > 1 && r + (BATCH - 1) * row_step < rows && c + (BATCH - 1) * column_step < width) {
        RUN(load, BATCH, r, c)
      } else {
#pragma unroll 1
        for (int k = 0; k < BATCH && r + k * row_step < rows && c + k * column_step < width; ++k) {
          RUN(load, 1, r + k * row_step, c + k * column_step)
        }
      }
    }
  }
#endif
}
