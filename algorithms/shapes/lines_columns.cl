// Folds one part of up to BLOCK neighbouring lines on a CPU, row by row. Follows lines.cl.

// The rows of a block. The columns' cascades share one count, and each level is a row of totals.
// Narrow rows have room for more levels, and only they can be so many.
#define COLUMN_CHAIN 64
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
    join_rows(KILN_ARGS level_holds(added, level, levels), row, totals, fills ? totals : row, count);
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

#if SCAN
// Stores RESULT for a pack of columns.
KILN_INLINE void store_results(KILN_PARAMS long outer, long length, long inner, long k, long column,
                               bool started, const Acc* before, const Acc* totals) {
  if (SUMS && started) {
    Acc results[KILN_PACK];
    combine_pack(before, totals, results);
    WITH(store_pack, k, column, results);
  } else {
    WITH(store_pack, k, column, totals);
  }
}
#endif

// Adds the rows from `first` to `last` to `totals`, which are not yet set if it `opens`.
KILN_INLINE void fold_rows(KILN_PARAMS long outer, long length, long inner, long first, long last,
                           long left, long count, bool opens, bool started, const Acc* before,
                           Acc* totals) {
  Acc values[KILN_PACK];
  for (long k = first; k < last; ++k) {
    const bool fresh = opens && k == first;
#if !SCAN && UNROLL > 1
    // Four rows at a time touch the totals less, and keep more loads in flight.
    if (k + 4 <= last && count % KILN_PACK == 0) {
      for (long c = 0; c < count; c += KILN_PACK) {
#pragma unroll
        for (int row = 0; row < 4; ++row) {
          if (row == 0 && fresh) {
            WITH(load_pack, k, left + c, totals + c);
          } else {
            WITH(load_pack, k + row, left + c, values);
            combine_pack(totals + c, values, totals + c);
          }
        }
      }
      k += 3;
      continue;
    }
#endif
    long c = 0;
    for (; c + KILN_PACK <= count; c += KILN_PACK) {
      if (fresh) {
        WITH(load_pack, k, left + c, totals + c);
#if EXCLUSIVE
        WITH(store_pack, k, left + c, before + c);
#endif
      } else {
        WITH(load_pack, k, left + c, values);
#if EXCLUSIVE
        store_results(KILN_ARGS outer, length, inner, k, left + c, started, before + c, totals + c);
#endif
        combine_pack(totals + c, values, totals + c);
      }
#if SCAN && !EXCLUSIVE
      store_results(KILN_ARGS outer, length, inner, k, left + c, started, before + c, totals + c);
#endif
    }
#pragma unroll 1
    for (; c < count; ++c) {
      const Acc value = LOAD(k, left + c);
      ADD(before[c], totals[c], value, fresh, k, left + c);
    }
  }
}

// The part is the rows from `first` to `last`, and `count` columns from `left` on.
KILN_INLINE void fold_columns(KILN_PARAMS long outer, long length, long inner, long splits,
                              long split, long first, long last, long left, long count) {
  Acc totals[BLOCK] __attribute__((aligned(128)));
  Acc before[SUMS && SCAN ? BLOCK : 1] __attribute__((aligned(128)));
  Acc rows[LEVEL_ROOM] __attribute__((aligned(128)));
  const uint levels = last - first > COLUMN_CHAIN ? min(LEVEL_ROOM / count, (long)LEVELS) : 1;
  ulong added = 0;
#ifdef SEED
  for (long c = 0; SEEDED && c < count; ++c) (SUMS ? before : totals)[c] = SEED(left + c);
  if (SUMS && SEEDED && last - first > COLUMN_CHAIN) {
    // As in cascade_start.
    join_rows(KILN_ARGS false, before, before, rows + (levels - 1) * count, count);
    added = 1UL << (levels - 1) * LEVEL_BITS;
  }
#endif
  for (long k = first;; k += COLUMN_CHAIN) {
    const long end = SUMS ? min(k + COLUMN_CHAIN, last) : last;
    fold_rows(KILN_ARGS outer, length, inner, k, end, left, count, OPENS(true),
              SEEDED || k != first, before, totals);
    if (end == last) break;
    add_row(KILN_ARGS rows, levels, added++, totals, count);
    if (SCAN) total_of_rows(KILN_ARGS rows, levels, added, false, before, count);
  }
#if !SCAN
  if (added != 0) total_of_rows(KILN_ARGS rows, levels, added, true, totals, count);
  for (long c = 0; c < count; ++c) store(PART(split, left + c), totals[c]);
#endif
}
