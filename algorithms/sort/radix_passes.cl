// The passes of the GPU radix sort. With LOOK_BACK a pass is one sweep (Adinets and Merrill's
// Onesweep). Without, it is three kernels, and no group ever waits for another.
//
// Follows radix_tile.cl.

#define INPUT(route) either((route)&FROM_SPARE, SPARE, HOME)
#define OUTPUT(route) either((route)&FROM_SPARE, HOME, SPARE)

// Does what `route` says for the tile at `position`.
KILN_INLINE void pass_tile(KILN_PARAMS local Shared* s, Pairs in, Pairs out, long position, long n,
                           uint pass, uint route, Destination to) {
  const uint valid = min(n - position, (long)TILE);
  in = pairs_from(in, position);
  if (route & COPIES_ONLY) {
    copy_pairs(in, pairs_from(out, position), get_local_id(0), GROUP, valid);
#if KILN_PTX
  } else if (valid == TILE) {  // A second instance, free of bounds checks.
    move_tile(KILN_ARGS s, in, out, TILE, pass, route, to);
#endif
  } else {
    move_tile(KILN_ARGS s, in, out, valid, pass, route, to);
  }
}

#if LOOK_BACK

// One group for each tile of a portion, which is short enough for 30-bit counts. `carried` has a
// row for each portion, in which its last tile leaves the starts of the next.
GROUP_KERNEL void radix_sweep(KILN_PARAMS ARRAY_PARAMS, uint pass, global Plan* plan,
                              global uint* status, uint portion, uint first_tile,
                              global Count* carried) {
  local Shared s;
  local uint ticket;
  // Tiles go out in the order in which groups start, so none waits for a group yet to start.
  if (get_local_id(0) == 0) ticket = atomic_inc(&plan->tickets[pass]);
  const uint route = plan->routes[pass];
  clear_counters(&s);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!(route & (SORTS | COPIES_ONLY))) return;
  const long tile = ticket;
  const int earlier = tile - first_tile;
  carried += portion * RADIX;
  const Destination to = {portion == 0 ? plan->starts[pass] : carried - RADIX,
                          earlier == get_num_groups(0) - 1 ? carried : 0, status + tile * RADIX,
                          earlier};
  pass_tile(KILN_ARGS & s, INPUT(route), OUTPUT(route), tile * TILE, n, pass, route, to);
}

#else

// Each group owns `chunk` keys, a whole number of tiles and under 2^32, and a row of `rows`.
GROUP_KERNEL void radix_count(KILN_PARAMS ARRAY_PARAMS, uint pass, global Plan* plan, long chunk,
                              global Count* rows) {
  local uint counts[RADIX * COPIES];
  const uint id = get_local_id(0);
  const uint route = plan->routes[pass];
  const global Key* in = INPUT(route).keys;
  const long begin = get_group_id(0) * chunk;
  const long end = route & SORTS ? min(begin + chunk, n) : begin;
  for (uint i = id; i < RADIX * COPIES; i += GROUP) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
  for (long i = begin + id; i < end; i += GROUP) {
    atomic_inc(&counts[DIGIT(radix_key(in[i]), pass) * COPIES + id % COPIES]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) {
    uint count = 0;
    for (int c = 0; c < COPIES; ++c) count += counts[d * COPIES + c];
    rows[get_group_id(0) * RADIX + d] = count;
  }
}

// One group for each digit turns its column of counts into starts.
GROUP_KERNEL void radix_scan(KILN_PARAMS uint pass, global Plan* plan, uint chunks,
                             global Count* rows) {
  local Count sums[GROUP];
  const uint id = get_local_id(0);
  const uint d = get_group_id(0);
  const uint share = (chunks + GROUP - 1) / GROUP;
  const uint begin = min(id * share, chunks);
  const uint end = min(begin + share, chunks);
  Count sum = 0;
  for (uint row = begin; row < end; ++row) sum += rows[row * RADIX + d];
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  Count start = plan->starts[pass][d];
  for (uint k = 0; k < id && begin < end; ++k) start += sums[k];
  for (uint row = begin; row < end; ++row) {
    const Count count = rows[row * RADIX + d];
    rows[row * RADIX + d] = start;
    start += count;
  }
}

GROUP_KERNEL void radix_scatter(KILN_PARAMS ARRAY_PARAMS, uint pass, global Plan* plan, long chunk,
                                global Count* rows) {
  local Shared s;
  const uint route = plan->routes[pass];
  if (!(route & (SORTS | COPIES_ONLY))) return;
  global Count* row = rows + get_group_id(0) * RADIX;
  const Destination to = {row, row, 0, 0};
  const long begin = get_group_id(0) * chunk;
  const long end = min(begin + chunk, n);
  for (long position = begin; position < end; position += TILE) {
    clear_counters(&s);
    barrier(CLK_LOCAL_MEM_FENCE);
    pass_tile(KILN_ARGS & s, INPUT(route), OUTPUT(route), position, n, pass, route, to);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
