// Lets the groups of a merge find their own splits, which saves a launch where tiles are few.
//
// Follows merge_path.cl and group/lanes.cl. It needs fewer than 2^15 tiles and 2^27 results, groups
// of at least 2 * WAYS items, and a fence that reaches other groups.

#define SEARCH_ROUNDS 8

// For each round and each end of the tile, how many of the probed keys come before it.
typedef struct {
  uint passed[2 * SEARCH_ROUNDS];
} Search;

// What makes one tile of results, found as in split_of. Every item calls it, and WAYS items probe
// for each end. Sets `*lost`, and gives any possible stretch, if the ends contradict each other.
KILN_INLINE Stretch find_stretch(RUN_PARAMS local Search* search, long tile, long width, long n,
                                 bool* lost) {
  const int id = get_local_id(0);
  const Stretch s = merge_around(tile, width, n);
  const int first_length = s.first_end - s.first;
  const int second_length = s.second_end - s.second;
  const int begin = tile * TILE - s.out;
  const int end = min(begin + TILE, first_length + second_length);
  int begin_split = max(begin - second_length, 0);
  int end_split = max(end - second_length, 0);

  if (id < 2 * SEARCH_ROUNDS) search->passed[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int step = 1;
  while (step * WAYS < min(first_length, second_length)) step *= WAYS;
  for (local uint* passed = search->passed; step > 0; step /= WAYS, passed += 2) {
    if (id < 2 * WAYS) {
      const int diagonal = id < WAYS ? begin : end;
      const int probe = (id < WAYS ? begin_split : end_split) + (id % WAYS + 1) * step - 1;
      if (probe < min(diagonal, first_length)) {
        const Key first = FIRST_KEY(s.first + probe);
        const Key second = SECOND_KEY(s.second + (diagonal - 1 - probe));
        if (!less(second, first)) atomic_inc(passed + id / WAYS);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    begin_split += passed[0] * step;
    end_split += passed[1] * step;
  }

  *lost = (uint)(end_split - begin_split) > (uint)(end - begin);
  if (*lost) {
    begin_split = min(begin, first_length);
    end_split = min(end, first_length);
  }
  return part_of(s, begin, end, begin_split, end_split);
}

// Every item calls it after its stores. If any tile was lost, the last group to finish writes all
// results again, in the order in which the elements came. `*done` is zero between launches.
KILN_INLINE void repair_if_lost(RUN_PARAMS local Search* search, long width, long n, bool lost,
                                global uint* done) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    kiln_device_fence();
    const uint own = lost ? 0x10001 : 1;
    const uint all = atomic_add(done, own) + own;
    const bool last = (all & 0xffff) == get_num_groups(0);
    if (last) *done = 0;
    search->passed[0] = last && all >> 16 != 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!search->passed[0]) return;
  kiln_device_fence();
#pragma unroll 1
  for (long i = get_local_id(0); i < n; i += GROUP) {
    if (SORTING || i < width) {
      EMIT(i, false, i, FIRST_KEY(i));
    } else {
      EMIT(i, true, i - width, SECOND_KEY(i - width));
    }
  }
}
