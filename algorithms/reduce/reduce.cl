// Reduces load(0) ... load(n - 1) with `combine`, for n >= 1, and stores finish(total). Each group
// leaves one partial result, which the last group joins under ONE_LAUNCH, and otherwise a second
// launch.
// Follows group/reduce.cl, group/post.cl and fold/stretch.cl.

// The items that have any of `count` things, if each takes `share` of them.
uint items_with_work(long count, long share) {
  return min((count + share - 1) / share, (long)GROUP);
}

// Returns this group's total to item 0.
KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Acc* scratch) {
  Acc total = KILN_ZERO(Acc);
#if GROUP == 1
  const long first = get_group_id(0) * chunk;
  total = fold_stretch(KILN_ARGS first, min(first + chunk, n));
#elif COMMUTATIVE
  // The whole grid sweeps the input together.
  const long first = get_group_id(0) * GROUP * KILN_PACK;
  const long mine = first + kiln_rank() * KILN_PACK;
  if (mine < n) total = fold_packs(KILN_ARGS mine, get_global_size(0) * KILN_PACK, n);
  total = kiln_group_reduce(KILN_ARGS total, items_with_work(n - first, KILN_PACK), scratch);
#else
  // The group walks its chunk in tiles, of which each item folds a few neighbouring packs.
  const long share = UNROLL * KILN_PACK;
  const long first = get_group_id(0) * chunk;
  const long last = min(first + chunk, n);
  for (long tile = first; tile < last; tile += GROUP * share) {
    const long mine = tile + kiln_rank() * share;
    Acc part = KILN_ZERO(Acc);
    if (mine < last) part = fold_packs(KILN_ARGS mine, KILN_PACK, min(mine + share, last));
    part = kiln_group_reduce(KILN_ARGS part, items_with_work(last - tile, share), scratch);
    if (kiln_rank() == 0) total = tile == first ? part : combine(total, part);
  }
#endif
  return total;
}

// By one whole group, for item 0.
KILN_INLINE Acc join_partials(KILN_PARAMS long count, global const Acc* partials,
                              local Acc* scratch) {
  const uint share = ((uint)count + GROUP - 1) / GROUP;
  const long first = kiln_rank() * share;
  Acc total = KILN_ZERO(Acc);
#if LEVELS > 1
  Cascade own;
  cascade_clear(&own);
  for (long k = first; k < min(first + share, count); ++k) cascade_add(KILN_ARGS &own, partials[k]);
  if (first < count) total = cascade_total(KILN_ARGS &own);
#else
  if (first < count) total = partials[first];
  for (long k = first + 1; k < min(first + share, count); ++k) total = combine(total, partials[k]);
#endif
#if GROUP > 1
  total = kiln_group_reduce(KILN_ARGS total, items_with_work(count, share), scratch);
#endif
  return total;
}

#if ONE_LAUNCH

// Where `partials` is null, they follow the count.
kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result, global uint* done,
    MAILBOX_PARAMS) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  local bool last[1];  // Of a scalar, clang warns that the other items leave it unset.
  if (!partials) partials = (global Acc*)(done + COUNT_BYTES / 4);
  Acc total = group_total(KILN_ARGS n, chunk, scratch);
  if (get_num_groups(0) > 1) {
    if (kiln_rank() == 0) {
      partials[get_group_id(0)] = total;
      *last = kiln_finishes_last(done);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!*last) return;
    total = join_partials(KILN_ARGS get_num_groups(0), partials, scratch);
  }
  if (kiln_rank() != 0) return;
  const Result finished = finish(total);
  *result = finished;
  POST(MAILBOX_ARGS, Result, finished);
}

#else

kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  const Acc total = group_total(KILN_ARGS n, chunk, scratch);
  if (kiln_rank() != 0) return;
  if (get_num_groups(0) == 1) {
    *result = finish(total);
  } else {
    partials[get_group_id(0)] = total;
  }
}

// One group.
kernel KILN_GROUP(GROUP) void reduce_partials(
    KILN_PARAMS long count, global const Acc* partials, global Result* result) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  const Acc total = join_partials(KILN_ARGS count, partials, scratch);
  if (kiln_rank() == 0) *result = finish(total);
}

#endif
