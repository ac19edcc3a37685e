// The first step of the merge sort on a CPU: each work-item sorts one tile.
//
// Follows cpu.cl. Constant: FIRST_RUN, the keys that are sorted before any merge.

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

// Sorts the `count` keys from `base` on, and leaves them in the spare arrays if `to_spare`.
KILN_INLINE void sort_stretch(KILN_PARAMS Arrays arrays, long base, long count, bool to_spare) {
  const Pairs home = pairs_from(arrays.home, base);
  const Pairs spare = pairs_from(arrays.spare, base);

  bool in_spare = to_spare;
  for (long width = FIRST_RUN; width < count; width *= 2) in_spare = !in_spare;
  const Pairs runs = either(in_spare, spare, home);
  for (long i = 0; i < count; i += FIRST_RUN) {
    sort_first_run(KILN_ARGS pairs_from(home, i), pairs_from(runs, i),
                   min(count - i, (long)FIRST_RUN));
  }
  for (long width = FIRST_RUN; width < count; width *= 2, in_spare = !in_spare) {
    const MergeIo io = io_between(either(in_spare, spare, home), either(in_spare, home, spare));
    for (long i = 0; i < count; i += 2 * width) {
      merge_stretch(KILN_ARGS io, neighbouring_runs(i, width, count));
    }
  }
}

#if !SEGMENTED
kernel void sort_tiles(KILN_PARAMS ARRAY_PARAMS, uint to_spare) {
  const long base = get_global_id(0) * TILE;
  sort_stretch(KILN_ARGS arrays_of(ARRAY_ARGS), base, min(n - base, (long)TILE), to_spare);
}
#endif
