// Reduces load(0) ... load(n - 1) with `combine`, for n >= 1, and stores finish(total). Each group
// leaves one partial result, which the last group joins under ONE_LAUNCH, and otherwise a second
// launch. The operator has no identity, so every fold starts from a real element.
// Follows group/reduce.cl and group/post.cl.
// Variables start as zeros all the same: a compiler may drop the guard around an unset argument.

#if COMMUTATIVE

// Folds the packs at first, first + stride, ... below `last`, lane by lane. The final one may be
// cut short. UNROLL loads are in flight at a time.
KILN_INLINE Acc fold(KILN_PARAMS long first, long stride, long last) {
  long i = first;
  Acc total = KILN_ZERO(Acc);
  if (i + KILN_PACK <= last) {
    Acc lanes[KILN_PACK];
    Acc next[UNROLL][KILN_PACK];
    load_pack(i, lanes);
    i += stride;
#if UNROLL > 1
    for (; i + (UNROLL - 1) * stride + KILN_PACK <= last; i += UNROLL * stride) {
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) load_pack(i + u * stride, next[u]);
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) combine_pack(lanes, next[u], lanes);
    }
#endif
    for (; i + KILN_PACK <= last; i += stride) {
      load_pack(i, next[0]);
      combine_pack(lanes, next[0], lanes);
    }
#ifdef KILN_FROM_PLANES
    KILN_FROM_PLANES(lanes);
#endif
    total = lanes[0];
#pragma unroll
    for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  }
#pragma unroll 1
  for (; i < last; ++i) {
    const Acc value = load(i);
    total = i == first ? value : combine(total, value);
  }
  return total;
}

#else

// Folds [first, last) from left to right. `stride` is KILN_PACK.
KILN_INLINE Acc fold(KILN_PARAMS long first, long stride, long last) {
  long i = first;
  Acc total = KILN_ZERO(Acc);
  for (; i + KILN_PACK <= last; i += stride) {
    Acc lanes[KILN_PACK];
    load_pack(i, lanes);
    total = i == first ? lanes[0] : combine(total, lanes[0]);
    for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  }
#pragma unroll 1
  for (; i < last; ++i) {
    const Acc value = load(i);
    total = i == first ? value : combine(total, value);
  }
  return total;
}

#endif

// The items that have any of `count` things, if each takes `share` of them.
uint items_with_work(long count, long share) {
  return min((count + share - 1) / share, (long)GROUP);
}

// Returns this group's total to item 0.
KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Acc* scratch) {
  Acc total = KILN_ZERO(Acc);
#if GROUP == 1
  const long first = get_group_id(0) * chunk;
  total = fold(KILN_ARGS first, KILN_PACK, min(first + chunk, n));
#elif COMMUTATIVE
  // The whole grid sweeps the input together.
  const long first = get_group_id(0) * GROUP * KILN_PACK;
  const long mine = first + group_item() * KILN_PACK;
  if (mine < n) total = fold(KILN_ARGS mine, get_global_size(0) * KILN_PACK, n);
  total = group_reduce(KILN_ARGS total, items_with_work(n - first, KILN_PACK), scratch);
#else
  // The group walks its chunk in tiles, of which each item folds a few neighbouring packs.
  const long share = UNROLL * KILN_PACK;
  const long first = get_group_id(0) * chunk;
  const long last = min(first + chunk, n);
  for (long tile = first; tile < last; tile += GROUP * share) {
    const long mine = tile + group_item() * share;
    Acc part = KILN_ZERO(Acc);
    if (mine < last) part = fold(KILN_ARGS mine, KILN_PACK, min(mine + share, last));
    part = group_reduce(KILN_ARGS part, items_with_work(last - tile, share), scratch);
    if (group_item() == 0) total = tile == first ? part : combine(total, part);
  }
#endif
  return total;
}

// By one whole group, for item 0.
KILN_INLINE Acc join_partials(KILN_PARAMS long count, global const Acc* partials,
                              local Acc* scratch) {
  const uint share = ((uint)count + GROUP - 1) / GROUP;
  const long first = group_item() * share;
  Acc total = KILN_ZERO(Acc);
  if (first < count) total = partials[first];
  for (long k = first + 1; k < min(first + share, count); ++k) total = combine(total, partials[k]);
#if GROUP > 1
  total = group_reduce(KILN_ARGS total, items_with_work(count, share), scratch);
#endif
  return total;
}

#if ONE_LAUNCH

// Where `partials` is null, they follow the count.
kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result, global uint* done,
    LETTER_PARAMS) {
  local Acc scratch[GROUP_SCRATCH];
  local bool last[1];  // Of a scalar, clang warns that the other items leave it unset.
  if (!partials) partials = (global Acc*)(done + COUNT_BYTES / 4);
  Acc total = group_total(KILN_ARGS n, chunk, scratch);
  if (get_num_groups(0) > 1) {
    if (group_item() == 0) {
      partials[get_group_id(0)] = total;
      *last = finishes_last(done);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!*last) return;
    total = join_partials(KILN_ARGS get_num_groups(0), partials, scratch);
  }
  if (group_item() != 0) return;
  const Result finished = finish(total);
  *result = finished;
  POST(Result, finished);
}

#else

kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result) {
  local Acc scratch[GROUP_SCRATCH];
  const Acc total = group_total(KILN_ARGS n, chunk, scratch);
  if (group_item() != 0) return;
  if (get_num_groups(0) == 1) {
    *result = finish(total);
  } else {
    partials[get_group_id(0)] = total;
  }
}

// One group.
kernel KILN_GROUP(GROUP) void reduce_partials(
    KILN_PARAMS long count, global const Acc* partials, global Result* result) {
  local Acc scratch[GROUP_SCRATCH];
  const Acc total = join_partials(KILN_ARGS count, partials, scratch);
  if (group_item() == 0) *result = finish(total);
}

#endif
