// Merge and merge sort on a CPU: each work-item makes one tile of results.
//
// Follows merge_path.cl.

// Leaves the elements of `s` in the order in which they came.
KILN_INLINE void pass_through(RUN_PARAMS Stretch s) {
  for (long i = s.first; i < s.first_end; ++i) EMIT(s.out + i - s.first, false, i, FIRST_KEY(i));
  s.out += s.first_end - s.first;
  for (long i = s.second; i < s.second_end; ++i) EMIT(s.out + i - s.second, true, i, SECOND_KEY(i));
}

// Merges without branches, and from both ends at once, since each step waits for the last one's
// comparison. As many steps as the shorter run has keys can exhaust neither, so no step checks
// bounds. The two ends can only cross if `less` is no strict order.
KILN_INLINE void merge_stretch(RUN_PARAMS Stretch whole) {
  Stretch s = whole;
  long out_end = s.out + length_of(s);
  long steps = min(s.first_end - s.first, s.second_end - s.second);
  if (steps > 16 && !less(SECOND_KEY(s.second), FIRST_KEY(s.first_end - 1))) steps = 0;
  while (steps > 0) {
    for (const long stop = s.out + steps; s.out < stop; ++s.out) {
      const Key a = FIRST_KEY(s.first);
      const Key b = SECOND_KEY(s.second);
      const Key last_a = FIRST_KEY(s.first_end - 1);
      const Key last_b = SECOND_KEY(s.second_end - 1);
      const bool b_leads = less(b, a);
      const bool a_trails = less(last_b, last_a);
      EMIT(s.out, b_leads, b_leads ? s.second : s.first, b_leads ? b : a);
      --out_end;
      EMIT(out_end, !a_trails, (a_trails ? s.first_end : s.second_end) - 1,
           a_trails ? last_a : last_b);
      s.first += !b_leads;
      s.second += b_leads;
      s.first_end -= a_trails;
      s.second_end -= !a_trails;
    }
    steps = min(s.first_end - s.first, s.second_end - s.second);
  }
  if (steps < 0) s = whole;
  pass_through(RUN_ARGS s);
}

kernel void merge_tiles(MERGE_PARAMS, const global long* splits, long token) {
  MERGE_SETUP;
  merge_stretch(RUN_ARGS stretch_of_tile(get_global_id(0), width, n, splits, token));
}

#if SORTING

#define FIRST_RUN 4

// Sorts up to FIRST_RUN keys by exchanging neighbours. `to` may be `from`.
KILN_INLINE void sort_first_run(KILN_PARAMS Pairs from, Pairs to, int count) {
  Key keys[FIRST_RUN];
  Item values[FIRST_RUN];
  int order[FIRST_RUN];
#pragma unroll
  for (int k = 0; k < FIRST_RUN; ++k) {
    order[k] = min(k, count - 1);
    keys[k] = from.keys[order[k]];
    if (VALUES) values[k] = from.values[order[k]];
  }
#pragma unroll
  for (int round = 0; round < FIRST_RUN; ++round) {
#pragma unroll
    for (int k = round % 2; k + 1 < FIRST_RUN; k += 2) {
      const Key a = keys[k];
      const Key b = keys[k + 1];
      const bool exchange = k + 1 < count && less(b, a);
      keys[k] = exchange ? b : a;
      keys[k + 1] = exchange ? a : b;
      const int difference = (order[k] ^ order[k + 1]) & -(int)exchange;
      order[k] ^= difference;
      order[k + 1] ^= difference;
    }
  }
#pragma unroll
  for (int k = 0; k < FIRST_RUN; ++k) {
    if (k < count) to.keys[k] = keys[k];
    if (k < count && VALUES) to.values[k] = values[order[k]];
  }
}

// Sorts each tile, and leaves it in the spare arrays if `to_spare`.
kernel void sort_tiles(KILN_PARAMS ARRAY_PARAMS, uint to_spare) {
  const long base = get_global_id(0) * TILE;
  const long count = min(n - base, (long)TILE);
  const Pairs home = pairs_from(HOME, base);
  const Pairs spare = pairs_from(SPARE, base);

  bool in_spare = to_spare;
  for (long width = FIRST_RUN; width < count; width *= 2) in_spare = !in_spare;
  const Pairs runs = either(in_spare, spare, home);
  for (long i = 0; i < count; i += FIRST_RUN) {
    sort_first_run(KILN_ARGS pairs_from(home, i), pairs_from(runs, i),
                   min(count - i, (long)FIRST_RUN));
  }
  for (long width = FIRST_RUN; width < count; width *= 2, in_spare = !in_spare) {
    const Pairs in = either(in_spare, spare, home);
    const Pairs out = either(in_spare, home, spare);
    for (long i = 0; i < count; i += 2 * width) {
      merge_stretch(RUN_ARGS neighbouring_runs(i, width, count));
    }
  }
}

#endif
