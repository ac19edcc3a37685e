// A pass of the GPU radix sort in three kernels, in which no group ever waits for another.
//
// Follows gpu_split.cl. A tile has TILE_COPIES of each counter, to spread conflicts.

// Each group owns `chunk` tiles, which hold under 2^32 keys. For each tile it leaves a row of
// `earlier`, with the counts of its tiles before that one, and at the end its own row of `rows`.
kernel KILN_LIMITED_GROUP(GROUP) void radix_count(KILN_PARAMS ARRAY_PARAMS, uint pass,
                                                  global uint* plan, uint chunk,
                                                  global uint* earlier, global Count* rows) {
  local uint counts[RADIX][TILE_COPIES];
  const uint flags = (plan + PLAN_FLAGS)[pass];
  const global Key* const in = side_of(arrays_of(ARRAY_ARGS), flags & FROM_SPARE).keys;
  const long first_tile = (long)get_group_id(0) * chunk;
  const long last_tile = flags & SORTS ? min(first_tile + chunk, (n + TILE - 1) / TILE) : first_tile;
  EACH_DIGIT(d) {
    for (int c = 0; c < TILE_COPIES; ++c) counts[d][c] = 0;
    if (first_tile < last_tile) earlier[first_tile * RADIX + d] = 0;
    rows[get_group_id(0) * RADIX + d] = 0;
  }
  for (long tile = first_tile; tile < last_tile; ++tile) {
    const uint valid = min(n - tile * TILE, (long)TILE);
    const global Key* const own = in + tile * TILE + get_local_id(0);
    uint digits[ITEMS] = {0};
    EACH_ITEM(k) {
      if (has_key(k, valid)) digits[k] = digit_of(radix_key(own[k * GROUP]), pass);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(k) {
      if (has_key(k, valid)) atomic_inc(&counts[digits[k]][get_local_id(0) % TILE_COPIES]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_DIGIT(d) {
      uint count = 0;
      for (int c = 0; c < TILE_COPIES; ++c) count += counts[d][c];
      if (tile + 1 < last_tile) {
        earlier[(tile + 1) * RADIX + d] = count;
      } else {
        rows[get_group_id(0) * RADIX + d] = count;
      }
    }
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

// One group for each tile. Neighbouring tiles write to neighbouring places at about the same time,
// so that the cache joins their short runs of keys before they go to memory.
kernel KILN_LIMITED_GROUP(GROUP) void radix_scatter(KILN_PARAMS ARRAY_PARAMS, uint pass,
                                                    global uint* plan, uint chunk,
                                                    global uint* earlier, global Count* rows,
                                                    uint first_tile) {
  local Shared s;
  const uint flags = (plan + PLAN_FLAGS)[pass];
  const uint tile = first_tile + get_group_id(0);
  const long first = (long)tile * TILE;
  const uint valid = min(n - first, (long)TILE);
  const Pairs in = pairs_from(side_of(arrays_of(ARRAY_ARGS), flags & FROM_SPARE), first);
  const Pairs out = side_of(arrays_of(ARRAY_ARGS), !(flags & FROM_SPARE));
  if (flags & COPIES_ONLY) copy_pairs(in, pairs_from(out, first), get_local_id(0), GROUP, valid);
  if (!(flags & SORTS)) return;
  EACH_DIGIT(d) s.offsets[d] = rows[tile / chunk * RADIX + d] + earlier[(long)tile * RADIX + d];
  if (KILN_REPEATS_CODE && valid == TILE) {  // A second instance, free of bounds checks.
    move_tile(KILN_ARGS &s, in, out, TILE, pass);
  } else {
    move_tile(KILN_ARGS &s, in, out, valid, pass);
  }
}
