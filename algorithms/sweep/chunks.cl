// The kernel of a sweep in chunks, in which no group waits for another: the form of CPUs, and of
// GPUs that cannot run a single pass. A COUNTED sweep leaves its count at the start of `totals`.

// One group for each chunk of `chunk_size` elements from `first_chunk` on. A chunk below `writers`
// writes its output, and needs the totals of the chunks before it. A chunk from `reporters` on
// leaves its own total. That of chunk c is totals[1 + c].
kernel KILN_GROUP(GROUP) void sweep_chunks(
    KILN_PARAMS long n, long chunk_size, long first_chunk, long writers, long reporters,
    global Carry* totals) {
  local Tile tile;
  const uint chunk = first_chunk + get_group_id(0);
  Sweep sweep = {0};
  sweep.write = chunk < writers;
  if (chunk == 0) {
    sweep_seed(KILN_ARGS &sweep);
  } else if (sweep.write) {
    for (uint c = 0; c < chunk; ++c) sweep_pass(KILN_ARGS &sweep, totals[1 + c]);
    sweep_start(&sweep, sweep.running);
  }
  const long last = min(n, (chunk + 1) * chunk_size);
  for (long first = chunk * chunk_size; first < last; first += TILE) {
    const uint size = min(last - first, (long)TILE);
    sweep_tile(KILN_ARGS size == TILE, first, size, n, &sweep, &tile);
#if GPU
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  if (get_local_id(0) == 0) {
    if (chunk >= reporters) totals[1 + chunk] = sweep.running;
    if (sweep.write && last == n) totals[0] = sweep.running;
  }
}
