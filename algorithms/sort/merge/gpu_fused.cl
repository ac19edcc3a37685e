// Lets the groups of a merge find their own splits, which saves a launch where tiles are few.
//
// Follows gpu.cl and primitives/device.cl. Constant: WAYS, the parts into which each round of the
// search cuts its range. It needs fewer than 2^15 tiles and 2^27 results, groups of at least
// 2 * WAYS items, and a fence that reaches other groups.

#define SEARCH_ROUNDS 8

// For each round and each end of the tile, how many of the probed keys come before it.
typedef struct {
  uint passed[2 * SEARCH_ROUNDS];
} Search;

// What makes one tile of results, found as in split_of. Every item calls it, and WAYS items probe
// for each end. If the ends contradict each other, it says so and gives any possible stretch.
KILN_INLINE Stretch find_stretch(KILN_PARAMS MergeIo io, local Search* search, long tile, long width, long n,
                                 bool* contradicted) {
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
        const Key first = first_key_at(KILN_ARGS io, s.first + probe);
        const Key second = second_key_at(KILN_ARGS io, s.second + (diagonal - 1 - probe));
        if (!less(second, first)) atomic_inc(passed + id / WAYS);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    begin_split += passed[0] * step;
    end_split += passed[1] * step;
  }

  *contradicted = (uint)(end_split - begin_split) > (uint)(end - begin);
  if (*contradicted) {
    begin_split = min(begin, first_length);
    end_split = min(end, first_length);
  }
  return part_of(s, begin, end, begin_split, end_split);
}

// Every item calls it after its stores. If the ends of any tile contradicted each other, the last
// group to finish writes all results again, in the order in which the elements came. `*done` is zero
// between launches.
KILN_INLINE void repair_if_needed(KILN_PARAMS MergeIo io, local Search* search, long width, long n, bool contradicted,
                                global uint* done) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) search->passed[0] = kiln_finishes_last_flagged(done, contradicted);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!search->passed[0]) return;
  kiln_device_fence();
#pragma unroll 1
  for (long i = get_local_id(0); i < n; i += GROUP) {
    if (SORTING || i < width) {
      put(KILN_ARGS io, i, false, i, first_key_at(KILN_ARGS io, i));
    } else {
      put(KILN_ARGS io, i, true, i - width, second_key_at(KILN_ARGS io, i - width));
    }
  }
}

// One group for each tile, with no merge_split before it.
kernel KILN_LIMITED_GROUP(GROUP) void merge_fused(KILN_PARAMS MERGE_PARAMS, global uint* done) {
  const MergeIo io = io_of(MERGE_ARGS);
  local Shared s;
  local Search search;
  bool contradicted;
  const Stretch part = find_stretch(KILN_ARGS io, &search, get_group_id(0), width, n, &contradicted);
  merge_tile(KILN_ARGS io, &s, part);
  repair_if_needed(KILN_ARGS io, &search, width, n, contradicted, done);
}
