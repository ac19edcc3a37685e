// The passes of the GPU radix sort. With LOOK_BACK a pass is one sweep (Adinets and Merrill's
// Onesweep). Without, it is three kernels, and no group ever waits for another.
//
// Follows gpu_tile.cl.

// Does what a pass's `flags` say for the tile at `position`.
KILN_INLINE void pass_tile(KILN_PARAMS local Shared* s, Arrays arrays, long position, long n,
                           uint pass, uint flags, Destination to) {
  const uint valid = min(n - position, (long)TILE);
  const Pairs in = pairs_from(side_of(arrays, flags & FROM_SPARE), position);
  const Pairs out = side_of(arrays, !(flags & FROM_SPARE));
  if (flags & COPIES_ONLY) {
    copy_pairs(in, pairs_from(out, position), get_local_id(0), GROUP, valid);
#if KILN_REPEATS_CODE
  } else if (valid == TILE) {  // A second instance, free of bounds checks.
    move_tile(KILN_ARGS s, in, out, TILE, pass, flags, to);
#endif
  } else {
    move_tile(KILN_ARGS s, in, out, valid, pass, flags, to);
  }
}

#if LOOK_BACK

// One group for each tile of a portion, which is short enough for a status word's count. `carries` has a
// row for each portion, in which its last tile leaves the starts of the next.
kernel KILN_LIMITED_GROUP(GROUP) void radix_sweep(KILN_PARAMS ARRAY_PARAMS, uint pass, global uint* plan,
                              global uint* status, uint portion, uint first_tile,
                              global Count* carries) {
  local Shared s;
  local uint ticket;
  // Tiles go out in the order in which groups start, so none waits for a group yet to start.
  if (get_local_id(0) == 0) ticket = atomic_inc(&(plan + PLAN_TICKETS)[pass]);
  const uint flags = (plan + PLAN_FLAGS)[pass];
  clear_counters(&s);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!(flags & (SORTS | COPIES_ONLY))) return;
  const long tile = ticket;
  const int earlier = tile - first_tile;
  carries += portion * RADIX;
  const Destination to = {portion == 0 ? starts_of(plan, pass) : carries - RADIX,
                          earlier == get_num_groups(0) - 1 ? carries : 0, status + tile * RADIX,
                          earlier};
  pass_tile(KILN_ARGS &s, arrays_of(ARRAY_ARGS), tile * TILE, n, pass, flags, to);
}

#else

// Each group owns `chunk` keys, a whole number of tiles and under 2^32, and a row of `rows`.
kernel KILN_LIMITED_GROUP(GROUP) void radix_count(KILN_PARAMS ARRAY_PARAMS, uint pass, global uint* plan, long chunk,
                              global Count* rows) {
  local uint counts[RADIX * COPIES];
  const uint id = get_local_id(0);
  const uint flags = (plan + PLAN_FLAGS)[pass];
  const global Key* in = side_of(arrays_of(ARRAY_ARGS), flags & FROM_SPARE).keys;
  const long begin = get_group_id(0) * chunk;
  const long end = flags & SORTS ? min(begin + chunk, n) : begin;
  for (uint i = id; i < RADIX * COPIES; i += GROUP) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
  for (long i = begin + id; i < end; i += GROUP) {
    atomic_inc(&counts[digit_of(radix_key(in[i]), pass) * COPIES + id % COPIES]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) {
    uint count = 0;
    for (int c = 0; c < COPIES; ++c) count += counts[d * COPIES + c];
    rows[get_group_id(0) * RADIX + d] = count;
  }
}

// One group for each digit turns its column of counts into starts.
kernel KILN_LIMITED_GROUP(GROUP) void radix_scan(KILN_PARAMS uint pass, global uint* plan, uint chunks,
                             global Count* rows) {
  local Count scratch[KILN_GROUP_SCRATCH];
  const uint rank = kiln_rank();
  const uint d = get_group_id(0);
  const uint share = (chunks + GROUP - 1) / GROUP;
  const uint begin = min(rank * share, chunks);
  const uint end = min(begin + share, chunks);
  Count sum = 0;
  for (uint row = begin; row < end; ++row) sum += rows[row * RADIX + d];
  Count total = 0;
  const Count before = kiln_group_scan(KILN_ARGS sum, GROUP, &total, scratch);
  Count start = starts_of(plan, pass)[d] + (rank == 0 ? 0 : before);
  for (uint row = begin; row < end; ++row) {
    const Count count = rows[row * RADIX + d];
    rows[row * RADIX + d] = start;
    start += count;
  }
}

kernel KILN_LIMITED_GROUP(GROUP) void radix_scatter(KILN_PARAMS ARRAY_PARAMS, uint pass, global uint* plan, long chunk,
                                global Count* rows) {
  local Shared s;
  const uint flags = (plan + PLAN_FLAGS)[pass];
  if (!(flags & (SORTS | COPIES_ONLY))) return;
  global Count* row = rows + get_group_id(0) * RADIX;
  const Destination to = {row, row, 0, 0};
  const long begin = get_group_id(0) * chunk;
  const long end = min(begin + chunk, n);
  for (long position = begin; position < end; position += TILE) {
    clear_counters(&s);
    barrier(CLK_LOCAL_MEM_FENCE);
    pass_tile(KILN_ARGS &s, arrays_of(ARRAY_ARGS), position, n, pass, flags, to);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
