// Folds one part of up to BLOCK neighbouring lines on a CPU, row by row. Follows common.cl.

// Four rows at a time touch the totals less, and keep more loads in flight. A scan of structs would
// take too long to build.
#define IN_FOURS (UNROLL > 1 && (!SCAN || SCALAR))

// The rows of a block: its first, and then fours, which a reduction adds up by themselves.
#define BLOCK_ROWS (IN_FOURS && !SCAN ? 241 : 65)

// The columns' cascades share one count, and each level is a row of totals. Only narrow rows can be
// many, and they get more levels.
#define LEVEL_ROOM (SUMS ? 3 * BLOCK : 1)

// Sets `joined` to `b`, with `a` in front if `both`.
KILN_INLINE void join_rows(KILN_PARAMS bool both, const Acc* a, const Acc* b, Acc* joined,
                           long count) {
  long c = 0;
  for (; both && c + KILN_PACK <= count; c += KILN_PACK) combine_pack(a + c, b + c, joined + c);
#pragma unroll 1
  for (; both && c < count; ++c) joined[c] = combine(a[c], b[c]);
  for (; c < count; ++c) joined[c] = b[c];
}

// As add_to_levels. It may change `totals`.
KILN_INLINE void add_row(KILN_PARAMS Acc* rows, uint levels, ulong added, Acc* totals, long count) {
  for (uint level = 0;; ++level) {
    Acc* row = rows + level * count;
    const bool fills = level_fills(added, level, levels);
    join_rows(KILN_ARGS level_holds(added, level, levels), row, totals, fills ? totals : row,
              count);
    if (!fills) return;
  }
}

// Sets `totals` to that of all levels, followed by its own old values if it is `started`.
KILN_INLINE void total_of_rows(KILN_PARAMS const Acc* rows, uint levels, ulong added, bool started,
                               Acc* totals, long count) {
  for (uint level = 0; level < levels; ++level) {
    if (!level_holds(added, level, levels)) continue;
    const Acc* row = rows + level * count;
    join_rows(KILN_ARGS started, row, started ? totals : row, totals, count);
    started = true;
  }
}

// As add_up, for a pack of columns.
KILN_INLINE void add_pack(KILN_PARAMS Acc* totals, const Acc* values, bool fresh) {
  if (fresh) {
#pragma unroll
    for (int lane = 0; lane < KILN_PACK; ++lane) totals[lane] = values[lane];
  } else {
    combine_pack(totals, values, totals);
  }
}

#if SCAN

// Stores what `scanned` gives, for a pack of columns.
KILN_INLINE void store_results(KILN_PARAMS Part part, long k, long column,
                               bool started, const Acc* before, const Acc* totals) {
  Acc joined[KILN_PACK];
  if (SUMS && started) combine_pack(before, totals, joined);
  const Place at = place_of(part, k, column);
  store_pack(at.flat, at.start, at.outer, at.row, 0, SUMS && started ? joined : totals);
}

// Adds `height` rows from `k` on to `totals`, which are not yet set if `fresh`.
KILN_INLINE void fold_rows(KILN_PARAMS Part part, long k, int height,
                           long left, long count, bool fresh, bool started, const Acc* before,
                           Acc* totals) {
  long c = 0;
  for (; c + KILN_PACK <= count; c += KILN_PACK) {
#pragma unroll
    for (int row = 0; row < height; ++row) {
      Acc values[KILN_PACK];
      load_pack_at(KILN_ARGS part, k + row, left + c, values);
      const bool opens = row == 0 && fresh;
#if EXCLUSIVE
      store_results(KILN_ARGS part, k + row, left + c, started && !opens,
                    before + c, opens ? before + c : totals + c);
#endif
      add_pack(KILN_ARGS totals + c, values, opens);
#if !EXCLUSIVE
      store_results(KILN_ARGS part, k + row, left + c, started, before + c,
                    totals + c);
#endif
    }
  }
#pragma unroll 1
  for (; c < count; ++c) {
    Acc total = fresh ? KILN_ZERO(Acc) : totals[c];
#pragma unroll
    for (int row = 0; row < height; ++row) {
      total = add_element(KILN_ARGS part, k + row, left + c, before + c, started, total,
                          load_at(KILN_ARGS part, k + row, left + c), row == 0 && fresh);
    }
    totals[c] = total;
  }
}

#else

// The same for a reduction.
KILN_INLINE void fold_rows(KILN_PARAMS Part part, long k, int height,
                           long left, long count, bool fresh, bool started, const Acc* before,
                           Acc* totals) {
  long c = 0;
  for (; c + KILN_PACK <= count; c += KILN_PACK) {
    Acc own[KILN_PACK];
#pragma unroll
    for (int row = 0; row < height; ++row) {
      Acc values[KILN_PACK];
      load_pack_at(KILN_ARGS part, k + row, left + c, values);
      add_pack(KILN_ARGS own, values, row == 0);
    }
    add_pack(KILN_ARGS totals + c, own, fresh);
  }
#pragma unroll 1
  for (; c < count; ++c) {
    Acc own = load_at(KILN_ARGS part, k, left + c);
#pragma unroll
    for (int row = 1; row < height; ++row) {
      own = combine(own, load_at(KILN_ARGS part, k + row, left + c));
    }
    totals[c] = fresh ? own : combine(totals[c], own);
  }
}

#endif

// Folds the rows of one block.
KILN_INLINE void fold_block(KILN_PARAMS Part part, long first, long last,
                            long left, long count, bool opens, bool started, const Acc* before,
                            Acc* totals) {
  for (long k = first; k < last; ++k) {
    const bool fresh = opens && k == first;
#if IN_FOURS
    if (!fresh && k + 4 <= last) {
      fold_rows(KILN_ARGS part, k, 4, left, count, false, started, before, totals);
      k += 3;
      continue;
    }
#endif
    fold_rows(KILN_ARGS part, k, 1, left, count, fresh, started, before, totals);
  }
}

// The part is the rows from `first` to `last`, and `count` columns from `left` on.
KILN_INLINE void fold_columns(KILN_PARAMS Part part, long first, long last, long left, long count) {
  Acc totals[BLOCK] __attribute__((aligned(128)));
  Acc before[SUMS && SCAN ? BLOCK : 1] __attribute__((aligned(128)));
  Acc rows[LEVEL_ROOM] __attribute__((aligned(128)));
  const uint levels = last - first > BLOCK_ROWS ? min(LEVEL_ROOM / count, (long)LEVELS) : 1;
  ulong added = 0;
  const bool seeded = is_seeded(part);
  for (long c = 0; seeded && c < count; ++c) {
    (SUMS ? before : totals)[c] = seed_of(KILN_ARGS part, left + c);
  }
  if (SUMS && seeded && last - first > BLOCK_ROWS) {
    // As in cascade_start.
    join_rows(KILN_ARGS false, before, before, rows + (levels - 1) * count, count);
    added = 1UL << (levels - 1) * LEVEL_BITS;
  }
  for (long k = first;; k += BLOCK_ROWS) {
    const long end = SUMS ? min(k + BLOCK_ROWS, last) : last;
    fold_block(KILN_ARGS part, k, end, left, count, opens_empty(part), seeded || k != first, before,
               totals);
    if (end == last) break;
    add_row(KILN_ARGS rows, levels, added++, totals, count);
    if (SCAN) total_of_rows(KILN_ARGS rows, levels, added, false, before, count);
  }
#if !SCAN
  if (added != 0) total_of_rows(KILN_ARGS rows, levels, added, true, totals, count);
  for (long c = 0; c < count; ++c) store(total_index(part, part.split, left + c), totals[c]);
#endif
}
