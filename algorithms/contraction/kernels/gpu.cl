// A contraction on a GPU. A group takes a tile of LEFT_TILE x RIGHT_TILE totals, which its items
// keep in registers, and goes through the depth in steps. While it works on one step's lines in
// local memory, the next one's are on their way.

#define STEP (DEPTH * PER_WORD)

typedef union {
  struct {
    LEFT_WORD lefts[2][DEPTH * LEFT_PITCH] __attribute__((aligned(16)));
    RIGHT_WORD rights[2][RIGHT_FIXED ? 1 : DEPTH * RIGHT_PITCH] __attribute__((aligned(16)));
  } lines;
#if FOLDS
  Best bests[DOWN][RIGHT_TILE];
#endif
} Shared;

#define FOR_TOTALS(r, c) \
  UNROLLED for (int r = 0; r < ROWS_EACH; ++r) UNROLLED for (int c = 0; c < COLUMNS_EACH; ++c)

KILN_INLINE void clear(Totals* totals) {
  FOR_TOTALS(r, c) totals->at[r][c] = KILN_ZERO(Acc);
  start(totals);
}

#if LEVELS
typedef Acc Level[ROWS_EACH][COLUMNS_EACH];

// Puts away the totals of the block that follows so many others.
KILN_INLINE void put_away(KILN_PARAMS Level* levels, Totals* totals, long blocks) {
  KILN_SELDOM for (int level = 0; level < LEVELS; ++level) {
    if (held_at(level, blocks) != 0) {
      FOR_TOTALS(r, c) totals->at[r][c] = combine(levels[level][r][c], totals->at[r][c]);
    }
    if (held_at(level, blocks + 1) == 0) continue;
    FOR_TOTALS(r, c) levels[level][r][c] = totals->at[r][c];
    break;
  }
}

KILN_INLINE void take_back(KILN_PARAMS Level* levels, Totals* totals, long blocks) {
  KILN_SELDOM for (int level = 0; level < LEVELS; ++level) {
    if (held_at(level, blocks) == 0) continue;
    FOR_TOTALS(r, c) totals->at[r][c] = combine(levels[level][r][c], totals->at[r][c]);
  }
}
#endif

#define OPERAND_PARAMS                                    \
  global const LEFT_VALUE *left_memory, long left_stride, \
      global const RIGHT_VALUE *right_memory, long right_stride,
#define OPERAND_ARGS left_memory, left_stride, right_memory, right_stride,

typedef struct {
  LEFT_SHARE left;
  RIGHT_SHARE right;
} Shares;

KILN_INLINE void fetch(KILN_PARAMS Shares* shares, long k, int count) {
  left_fetch(KILN_ARGS & shares->left, k, count);
  if (!RIGHT_FIXED) right_fetch(KILN_ARGS & shares->right, k, count);
}

KILN_INLINE void put(const Shares* shares, local Shared* shared, uint half_used) {
  left_put(&shares->left, shared->lines.lefts[half_used]);
  if (!RIGHT_FIXED) right_put(&shares->right, shared->lines.rights[half_used]);
}

// All items call it. Local memory is free again when it returns.
KILN_INLINE void add_up(KILN_PARAMS OPERAND_PARAMS Tile tile, long rows, long columns,
                        local Shared* shared, Totals* totals) {
  const uint steps = (tile.last_k - tile.k + STEP - 1) / STEP;
  const int last_count = tile.last_k - tile.k - (long)(steps - 1) * STEP;
#define COUNT_OF(s) ((s) + 1 < steps ? STEP : (s) + 1 == steps ? last_count : 0)
  Shares shares;
  left_open(KILN_ARGS & shares.left, left_memory, left_stride, tile.batch, tile.row, rows, tile.k);
  right_open(KILN_ARGS & shares.right, right_memory, right_stride, tile.batch, tile.column, columns,
             tile.k);
  fetch(KILN_ARGS & shares, tile.k, COUNT_OF(0));
#if RIGHT_FIXED
  UNROLLED for (int c = 0; c < COLUMNS_EACH; ++c) {
    totals->fixed[c] = right_load(min(tile.column + column_of(c), columns - 1), tile.batch, 0);
  }
#endif
  put(&shares, shared, 0);
  fetch(KILN_ARGS & shares, tile.k + STEP, COUNT_OF(1));
  clear(totals);
  barrier(CLK_LOCAL_MEM_FENCE);
#if LEVELS
  // The offset is zero, but a compiler that knew so would give the levels registers.
  Acc room[LEVELS * ROWS_EACH * COLUMNS_EACH + 1];
  Level* const levels = (Level*)(room + (tile.last_k >> 62));
#endif
  for (uint s = 0;;) {
    const uint first = s, last = LEVELS ? min(steps, s + BLOCK_STEPS) : steps;
    // No pragma: on this loop, one makes invalid SPIR-V.
    do {
      add_lines(KILN_ARGS totals, shared->lines.lefts[s % 2], shared->lines.rights[s % 2],
                COUNT_OF(s), s == first);
      put(&shares, shared, 1 - s % 2);
      // After the barrier, a compiler that is short of registers would put these loads off.
      fetch(KILN_ARGS & shares, tile.k + (long)(s + 2) * STEP, COUNT_OF(s + 2));
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (++s < last);
    complete(totals);
    if (!LEVELS || s == steps) break;
#if LEVELS
    put_away(KILN_ARGS levels, totals, first / BLOCK_STEPS);
    clear(totals);
#endif
  }
#if LEVELS
  take_back(KILN_ARGS levels, totals, (steps - 1) / BLOCK_STEPS);
#endif
}

#if FOLDS

#define KEPT_EACH ((RIGHT_TILE + GROUP - 1) / GROUP)

// Folds the rows of the tile into `kept`, which has the columns that are a group's size apart from
// the item's number on.
KILN_INLINE void fold_rows(KILN_PARAMS Tile tile, long columns, const Totals* totals,
                           local Shared* shared, Best* kept, bool fresh) {
  const int height = min((long)LEFT_TILE, tile.last_row - tile.row);
  if (row_of(0) < height) {
    UNROLLED for (int c = 0; c < COLUMNS_EACH; ++c) {
      const long column = min(tile.column + column_of(c), columns - 1);
      Best best = candidate(column, tile.batch, tile.row + row_of(0), totals->at[0][c]);
      UNROLLED for (int r = 1; r < ROWS_EACH; ++r) {
        if (!WHOLE_ROWS && row_of(r) >= height) continue;
        best = choose(best, candidate(column, tile.batch, tile.row + row_of(r), totals->at[r][c]));
      }
      shared->bests[place_in_grid().y][column_of(c)] = best;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int n = 0; n < KEPT_EACH; ++n) {
    const int column = get_local_id(0) + n * GROUP;
    if (column >= RIGHT_TILE) continue;
    Best best = shared->bests[0][column];
    for (int y = 1; y < DOWN && y * LEFT_RUN < height; ++y) {
      best = choose(best, shared->bests[y][column]);
    }
    kept[n] = fresh ? best : choose(kept[n], best);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#else

// The columns are a multiple of the pack.
KILN_INLINE void store_row(KILN_PARAMS Tile tile, long rows, long columns, long row,
                           const Acc* totals) {
  if (row >= rows) return;
  UNROLLED for (int c = 0; c < COLUMNS_EACH; c += KILN_PACK) {
    const long column = tile.column + column_of(c);
    if (column >= columns) continue;
    store_pack_at(KILN_ARGS tile.outer, row, tile.outer * rows + row, columns, column, totals + c);
  }
}

KILN_INLINE void store_tile(KILN_PARAMS Tile tile, long rows, long columns, Totals* totals) {
#if HEAVY_RESULT
  // The rows move up in their registers, so that the code of one serves them all.
  KILN_SELDOM for (int turn = 0; turn < ROWS_EACH; ++turn) {
    store_row(KILN_ARGS tile, rows, columns, tile.row + row_of(turn), totals->at[0]);
    FOR_TOTALS(r, c) if (r != 0) totals->at[r - 1][c] = totals->at[r][c];
  }
#else
  UNROLLED for (int r = 0; r < ROWS_EACH; ++r) {
    store_row(KILN_ARGS tile, rows, columns, tile.row + row_of(r), totals->at[r]);
  }
#endif
}

#endif

kernel KILN_LIMITED_GROUP(GROUP) void contract(KILN_PARAMS SHAPE_PARAMS OPERAND_PARAMS uint first,
                                               uint row_tiles, uint column_tiles) {
  local Shared shared;
  Tile tile = tile_of(batches, rows, columns, depth, span, first + get_group_id(0), LEFT_TILE,
                      RIGHT_TILE, row_tiles, column_tiles);
  Totals totals;
#if FOLDS
  Best kept[KEPT_EACH];
  UNROLLED for (int n = 0; n < KEPT_EACH; ++n) kept[n] = KILN_ZERO(Best);
  KILN_SELDOM for (bool fresh = true; tile.row < tile.last_row; tile.row += LEFT_TILE) {
    add_up(KILN_ARGS OPERAND_ARGS tile, rows, columns, &shared, &totals);
    fold_rows(KILN_ARGS tile, columns, &totals, &shared, kept, fresh);
    fresh = false;
  }
  UNROLLED for (int n = 0; n < KEPT_EACH; ++n) {
    const int column = get_local_id(0) + n * GROUP;
    if (column >= RIGHT_TILE || tile.column + column >= columns) continue;
    store_at(KILN_ARGS tile.outer, 0, tile.outer, columns, tile.column + column, kept[n]);
  }
#else
  add_up(KILN_ARGS OPERAND_ARGS tile, rows, columns, &shared, &totals);
  store_tile(KILN_ARGS tile, rows, columns, &totals);
#endif
}
