// What all forms of a contraction share. For each batch, row and column, it folds the `pair` of
// `left` at (row, k) and `right` at (column, k) over k < depth. `add_pair` adds one to a total.
//
// A PRODUCT starts from zero, and a pair of zeros leaves its totals as they are. Any other fold
// starts from its first pair. With RIGHT_FIXED, `right` does not depend on k.
//
// The depth is cut into parts of `span`, and each part stores totals of its own. With FOLDS it is
// the rows that are cut: no total is stored, but only the `choose` of each column's `candidate`s.

#define SHAPE_PARAMS long batches, long rows, long columns, long depth, long span,

#define PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(count) PRAGMA(unroll count)
#if UNROLLS
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

// `f(n)` for each n below `count`. A compiler may ignore the request to unroll a loop with branches,
// and the arrays that it indexes then leave the registers.
#define FOUR_FROM(first, count, f)   \
  if (first < (count)) f(first);         \
  if (first + 1 < (count)) f(first + 1); \
  if (first + 2 < (count)) f(first + 2); \
  if (first + 3 < (count)) f(first + 3)
#define REPEAT(count, f)                      \
  if (UNROLLS && (count) <= 16) {             \
    FOUR_FROM(0, count, f);                   \
    FOUR_FROM(4, count, f);                   \
    FOUR_FROM(8, count, f);                   \
    FOUR_FROM(12, count, f);                  \
  } else {                                    \
    for (int n = 0; n < (count); ++n) f(n);   \
  }

// The work of one group. `outer` counts the batches of all parts.
typedef struct {
  long outer, batch, row, last_row, column, k, last_k;
} Tile;

// Tiles are numbered down bands of a few rows, so that groups which run together share operands.
KILN_INLINE Tile tile_of(SHAPE_PARAMS uint number, uint height, uint width, uint row_tiles,
                         uint column_tiles) {
  const uint outer = number / (row_tiles * column_tiles);
  const uint within = number - outer * row_tiles * column_tiles;
  const uint band = within / (BAND * column_tiles) * BAND;
  const uint in_band = within - band * column_tiles;
  const uint band_height = min((uint)BAND, row_tiles - band);
  const uint part = outer / (uint)batches;
  Tile tile;
  tile.outer = outer;
  tile.batch = outer - part * (uint)batches;
  tile.column = (long)(in_band / band_height) * width;
  tile.row = FOLDS ? part * span : (long)(band + in_band % band_height) * height;
  tile.last_row = min(rows, tile.row + (FOLDS ? span : height));
  tile.k = FOLDS ? 0 : part * span;
  tile.last_k = FOLDS ? depth : min(depth, tile.k + span);
  return tile;
}

#if FOLDS
typedef Best Result;
#else
typedef Acc Result;
#endif

// `line` is the number of the row among those of all batches and parts.
KILN_INLINE void store_at(KILN_PARAMS long outer, long row, long line, long columns, long column,
                          Result value) {
  store(line * columns + column, line * columns, outer, row, 0, value);
}

KILN_INLINE void store_pack_at(KILN_PARAMS long outer, long row, long line, long columns,
                               long column, const Result* values) {
  store_pack(line * columns + column, line * columns, outer, row, 0, values);
}

// A float sum is added up in blocks. Their totals go through LEVELS, each of which takes
// 2^LEVEL_BITS from the one below, and the last any number. This is how many a level holds after
// so many blocks.
KILN_INLINE long held_at(int level, long blocks) {
  const long passed = blocks >> (level * LEVEL_BITS);
  return level + 1 == LEVELS ? passed : passed & ((1 << LEVEL_BITS) - 1);
}
