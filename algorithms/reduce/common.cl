// Reduces load(0) ... load(n - 1) with `combine`, for n >= 1, and stores finish(total). Each group
// leaves one partial result, which the last group joins under ONE_LAUNCH, and otherwise a second
// launch. Follows items.cl, and gpu.cl, cpu.cl or another `group_total`.

// By one whole group, for item 0.
KILN_INLINE Acc join_partials(KILN_PARAMS long count, global const Acc* partials,
                              local Scratch* scratch) {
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
  return join_items(KILN_ARGS total, count, share, scratch);
}

#if ONE_LAUNCH

// Where `partials` is null, they follow the count.
kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result, global uint* done,
    MAILBOX_PARAMS) {
  local Scratch scratch;
  local bool last[1];  // Of a scalar, clang warns that the other items leave it unset.
  if (!partials) partials = (global Acc*)(done + COUNT_BYTES / 4);
  Acc total = group_total(KILN_ARGS n, chunk, &scratch);
  if (get_num_groups(0) > 1) {
    if (kiln_rank() == 0) {
      partials[get_group_id(0)] = total;
      *last = kiln_finishes_last(done);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!*last) return;
    total = join_partials(KILN_ARGS get_num_groups(0), partials, &scratch);
  }
  if (kiln_rank() != 0) return;
  const Result finished = finish(total);
  *result = finished;
  POST(MAILBOX_ARGS, Result, finished);
}

#else

kernel KILN_GROUP(GROUP) void reduce(
    KILN_PARAMS long n, long chunk, global Acc* partials, global Result* result) {
  local Scratch scratch;
  const Acc total = group_total(KILN_ARGS n, chunk, &scratch);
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
  local Scratch scratch;
  const Acc total = join_partials(KILN_ARGS count, partials, &scratch);
  if (kiln_rank() == 0) *result = finish(total);
}

#endif
