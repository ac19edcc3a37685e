// A pass of the GPU radix sort in one sweep (Adinets and Merrill's Onesweep), on a device whose
// started groups are sure to finish.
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
  const Destination to = {portion == 0 ? starts_of(plan, pass) : carries - RADIX, carries,
                          status + tile * RADIX, earlier == get_num_groups(0) - 1, earlier};
  pass_tile(KILN_ARGS &s, arrays_of(ARRAY_ARGS), tile * TILE, n, pass, flags, to);
}
