// A search on a GPU, where the items of a group take the packs of a chunk in turn. Follows
// common.cl.

kernel KILN_GROUP(GROUP) void find(
    KILN_PARAMS long first, long last, long chunk, volatile global uint* best) {
  const long start = first + get_group_id(0) * chunk;
  const long end = min(start + chunk, last);
  local uint known[1];  // An array, or clang takes it to be unset in the other items.
  local uint ours;
  if (get_local_id(0) == 0) {
    known[0] = best_so_far(best);
    ours = NO_HIT;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (known[0] >= start - first) {
    const long hit =
        first_hit(KILN_ARGS start + get_local_id(0) * KILN_PACK, GROUP * KILN_PACK, end);
    if (hit < end) atomic_min(&ours, (uint)(hit - first));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && ours != NO_HIT) atomic_min(best, ours);
}
