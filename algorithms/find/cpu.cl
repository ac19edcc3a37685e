// A search on a CPU, where one item takes each chunk. Follows common.cl.

kernel KILN_GROUP(1) void find(
    KILN_PARAMS long first, long last, long chunk, volatile global uint* best) {
  const long start = first + get_group_id(0) * chunk;
  const long end = min(start + chunk, last);
  if (best_so_far(best) < start - first) return;
  const long hit = first_hit(KILN_ARGS start, KILN_PACK, end);
  if (hit < end) atomic_min(best, (uint)(hit - first));
}
