// A contraction on a CPU. An item takes a tile of up to LEFT_TILE x RIGHT_TILE totals, and goes
// through the depth in blocks. It packs a block of the left side once, and of the right side one
// strip at a time, which stays in the nearest cache. A patch of ROWS_EACH x PACKS_EACH packs of
// totals stays in registers for the length of a block.
//
// There are at least KILN_PACK columns. A pack that would pass the last one starts earlier instead.

#define PACK_OF(T)    \
  struct {            \
    T at[KILN_PACK];  \
  } __attribute__((aligned(KILN_PACK < 16 ? KILN_PACK : 16)))
typedef PACK_OF(LEFT_VALUE) LeftPack;
typedef PACK_OF(RIGHT_VALUE) RightPack;
typedef PACK_OF(Acc) AccPack;
#if FOLDS
typedef PACK_OF(Best) ResultPack;
#else
typedef AccPack ResultPack;
#endif

#define TILE_PACKS (RIGHT_TILE / KILN_PACK)
#define STRIP_DEPTH (RIGHT_FIXED ? 1 : DEPTH)
// The left side is packed the way it lies in memory.
#define LEFT_AT(row, k) (LEFT_DEEP ? (row)*LEFT_PITCH + (k) : (k)*LEFT_PITCH + (row))

typedef AccPack Level[LEFT_TILE][TILE_PACKS];

KILN_INLINE long pack_start(Tile tile, int pack, long columns) {
  return min(tile.column + pack * KILN_PACK, columns - KILN_PACK);
}

// The rows after the last, up to a whole patch, repeat it.
KILN_INLINE void pack_left(KILN_PARAMS Tile tile, int height, long k, int count,
                           local LEFT_VALUE* lefts) {
  const int padded = (height + ROWS_EACH - 1) / ROWS_EACH * ROWS_EACH;
  for (int far = 0; far < (LEFT_DEEP ? padded : count); ++far) {
    const long other = LEFT_DEEP ? tile.row + min(far, height - 1) : k + far;
    const long first = LEFT_DEEP ? k : tile.row;
    const int length = LEFT_DEEP ? count : height;
    local LEFT_VALUE* const line = lefts + far * LEFT_PITCH;
    int near = 0;
    KILN_SELDOM for (; near + KILN_PACK <= length; near += KILN_PACK) {
      LeftPack pack;
      left_load_pack(first + near, tile.batch, other, pack.at);
      *(local LeftPack*)(line + near) = pack;
    }
    KILN_SELDOM for (; near < (LEFT_DEEP ? count : padded); ++near) {
      line[near] = left_load(first + min(near, length - 1), tile.batch, other);
    }
  }
}

KILN_INLINE void pack_right(KILN_PARAMS Tile tile, long columns, int first_pack, long k, int count,
                            local RightPack* strip) {
  // Lanes that each read a line of their own go through those lines before the next lanes do.
  KILN_SELDOM for (int far = 0; far < (RIGHT_DEEP ? PACKS_EACH : count); ++far) {
    KILN_SELDOM for (int near = 0; near < (RIGHT_DEEP ? count : PACKS_EACH); ++near) {
      const int p = RIGHT_DEEP ? far : near, line = RIGHT_DEEP ? near : far;
      RightPack pack;
      right_load_pack(pack_start(tile, first_pack + p, columns), tile.batch, k + line, pack.at);
      strip[line * PACKS_EACH + p] = pack;
    }
  }
}

KILN_INLINE AccPack combined(KILN_PARAMS AccPack a, AccPack b) {
  AccPack both;
  combine_pack(a.at, b.at, both.at);
  return both;
}

KILN_INLINE void add_line(KILN_PARAMS AccPack* patch, local const LEFT_VALUE* lefts,
                          local const RightPack* strip, int k, bool fresh) {
  RightPack b[PACKS_EACH];
  UNROLLED for (int p = 0; p < PACKS_EACH; ++p) b[p] = strip[(RIGHT_FIXED ? 0 : k) * PACKS_EACH + p];
  UNROLLED for (int r = 0; r < ROWS_EACH; ++r) {
    const LEFT_VALUE value = lefts[LEFT_AT(r, k)];
    LeftPack a;
    UNROLLED for (int lane = 0; lane < KILN_PACK; ++lane) a.at[lane] = value;
    UNROLLED for (int p = 0; p < PACKS_EACH; ++p) {
      AccPack total;
      if (fresh) {
        pair_pack(a.at, b[p].at, total.at);
      } else {
        add_pair_pack(patch[r * PACKS_EACH + p].at, a.at, b[p].at, total.at);
      }
      patch[r * PACKS_EACH + p] = total;
    }
  }
}

// Adds a block to one patch of `totals`, which are not yet set if `fresh`.
KILN_INLINE void add_patch(KILN_PARAMS local const LEFT_VALUE* lefts, local const RightPack* strip,
                           int count, local AccPack* totals, bool fresh) {
  AccPack patch[ROWS_EACH * PACKS_EACH];
  add_line(KILN_ARGS patch, lefts, strip, 0, true);
  KILN_SELDOM for (int k = 1; k < count; ++k) add_line(KILN_ARGS patch, lefts, strip, k, false);
  if (!fresh) {
    UNROLLED for (int n = 0; n < ROWS_EACH * PACKS_EACH; ++n) {
      patch[n] = combined(KILN_ARGS totals[n / PACKS_EACH * TILE_PACKS + n % PACKS_EACH], patch[n]);
    }
  }
  UNROLLED for (int n = 0; n < ROWS_EACH * PACKS_EACH; ++n) {
    totals[n / PACKS_EACH * TILE_PACKS + n % PACKS_EACH] = patch[n];
  }
}

// Adds the level below `level` to it.
KILN_INLINE void carry_up(KILN_PARAMS local Level* levels, int level, int height, int packs,
                          bool fresh) {
  KILN_SELDOM for (int n = 0; n < height * packs; ++n) {
    const AccPack lower = levels[level - 1][n / packs][n % packs];
    local AccPack* const upper = &levels[level][n / packs][n % packs];
    *upper = fresh ? lower : combined(KILN_ARGS * upper, lower);
  }
}

// Leaves the totals in the last level.
KILN_INLINE void add_up(KILN_PARAMS Tile tile, long columns, int height, int packs,
                        local LEFT_VALUE* lefts, local RightPack* strip, local Level* levels) {
  long blocks = 0;
  for (long k = tile.k; k < tile.last_k; k += DEPTH, ++blocks) {
    const int count = min((long)DEPTH, tile.last_k - k);
    pack_left(KILN_ARGS tile, height, k, count, lefts);
    for (int p = 0; p < packs; p += PACKS_EACH) {
      pack_right(KILN_ARGS tile, columns, p, k, min(count, STRIP_DEPTH), strip);
      for (int row = 0; row < height; row += ROWS_EACH) {
        add_patch(KILN_ARGS lefts + LEFT_AT(row, 0), strip, count, &levels[0][row][p],
                  held_at(0, blocks) == 0);
      }
    }
    const bool last = k + DEPTH >= tile.last_k;
    for (int level = 1; level < LEVELS && (last || held_at(level - 1, blocks + 1) == 0); ++level) {
      carry_up(KILN_ARGS levels, level, height, packs, held_at(level, blocks) == 0);
    }
  }
}

KILN_INLINE void store_results(KILN_PARAMS Tile tile, long row, long line, long columns, int pack,
                               ResultPack results) {
  const long wanted = tile.column + pack * KILN_PACK, start = pack_start(tile, pack, columns);
  if (start == wanted) {
    store_pack_at(KILN_ARGS tile.outer, row, line, columns, start, results.at);
    return;
  }
  ResultPack in_order = results;
#if KILN_HAS_from_planes
  from_planes(in_order.at);
#endif
  KILN_SELDOM for (long column = wanted; column < columns; ++column) {
    store_at(KILN_ARGS tile.outer, row, line, columns, column, in_order.at[column - start]);
  }
}

#if FOLDS
KILN_INLINE void keep(KILN_PARAMS local ResultPack* kept, ResultPack next, bool fresh) {
  ResultPack both = next;
  if (!fresh) {
    const ResultPack before = *kept;
    choose_pack(before.at, next.at, both.at);
  }
  *kept = both;
}
#endif

kernel KILN_GROUP(1) void contract(KILN_PARAMS SHAPE_PARAMS uint tile_rows, uint tile_columns,
                                   uint first, uint row_tiles, uint column_tiles) {
  local LEFT_VALUE lefts[(LEFT_DEEP ? LEFT_TILE : DEPTH) * LEFT_PITCH] __attribute__((aligned(64)));
  local RightPack strip[STRIP_DEPTH * PACKS_EACH] __attribute__((aligned(64)));
  local Level levels[LEVELS] __attribute__((aligned(64)));
#if FOLDS
  local ResultPack of_tile[TILE_PACKS], of_all[TILE_PACKS];
#endif
  Tile tile = tile_of(batches, rows, columns, depth, span, first + get_group_id(0), tile_rows,
                      tile_columns, row_tiles, column_tiles);
  const int packs = (min((long)tile_columns, columns - tile.column) + KILN_PACK - 1) / KILN_PACK;
  for (bool fresh = true; tile.row < tile.last_row; tile.row += tile_rows, fresh = false) {
    const int height = min((long)tile_rows, tile.last_row - tile.row);
    add_up(KILN_ARGS tile, columns, height, packs, lefts, strip, levels);
    for (int r = 0; r < height; ++r) {
      const long row = tile.row + r;
      KILN_SELDOM for (int p = 0; p < packs; ++p) {
        const AccPack totals = levels[LEVELS - 1][r][p];
#if FOLDS
        ResultPack results;
        candidate_pack(pack_start(tile, p, columns), tile.batch, row, totals.at, results.at);
        keep(KILN_ARGS of_tile + p, results, r == 0);
        if (r + 1 == height) keep(KILN_ARGS of_all + p, of_tile[p], fresh);
#else
        store_results(KILN_ARGS tile, row, tile.outer * rows + row, columns, p, totals);
#endif
      }
    }
  }
#if FOLDS
  KILN_SELDOM for (int p = 0; p < packs; ++p) {
    store_results(KILN_ARGS tile, 0, tile.outer, columns, p, of_all[p]);
  }
#endif
}
