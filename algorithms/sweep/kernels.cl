// The kernels of a sweep. The skeleton defines Tile, its local memory, and
//   void sweep_tile(KILN_PARAMS long first, uint size, long n, Sweep* sweep, local Tile* tile);
// Both forms leave the count of a COUNTED sweep at the start of their scratch memory.

#if SINGLE_PASS

// `words` holds the count, the ticket counter and then the status of each tile.
#define TICKET_WORD 1

kernel void sweep_clear(KILN_PARAMS global ulong* words, long count) {
  if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}

// One group for each tile. A lone tile reads no word, so it needs none cleared.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sweep_once(
    KILN_PARAMS long n, uint write, global ulong* words) {
  local Tile tile;
  local Window window;
  if (group_item() == 0) window.nearest_prefix = WINDOW;
  Sweep sweep;
  sweep.started = false;
  sweep.write = !COUNTED || write;
  sweep.status = words + TICKET_WORD + 1;
  sweep.window = &window;
  // Tiles are handed out as groups start, so a group only ever waits for one that is running.
  local uint ticket;
  if (group_item() == 0) ticket = n <= TILE ? 0 : atomic_inc((global uint*)(words + TICKET_WORD));
  barrier(CLK_LOCAL_MEM_FENCE);
  sweep.tile = ticket;
  if (sweep.tile == 0) sweep_seed(KILN_ARGS & sweep);
  const long first = sweep.tile * TILE;
  sweep_tile(KILN_ARGS first, min(n - first, (long)TILE), n, &sweep, &tile);
#if COUNTED
  if (group_item() == 0 && first + TILE >= n) words[0] = CARRY_COUNT(sweep.running);
#endif
}

#else

// One group for each chunk of `chunk_size` elements from `first_chunk` on. A chunk below `writers`
// writes its output, and needs the totals of the chunks before it. A chunk from `reporters` on
// leaves its own total. That of chunk c is totals[1 + c].
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sweep_chunks(
    KILN_PARAMS long n, long chunk_size, long first_chunk, long writers, long reporters,
    global Carry* totals) {
  local Tile tile;
  const uint chunk = first_chunk + get_group_id(0);
  Sweep sweep;
  sweep.started = false;
  sweep.write = chunk < writers;
  if (chunk == 0) {
    sweep_seed(KILN_ARGS & sweep);
  } else if (sweep.write) {
    sweep.running = totals[1];
    sweep.started = true;
    for (uint c = 1; c < chunk; ++c) sweep.running = CARRY_COMBINE(sweep.running, totals[1 + c]);
  }
  const long last = min(n, (chunk + 1) * chunk_size);
  for (long first = chunk * chunk_size; first < last; first += TILE) {
    sweep_tile(KILN_ARGS first, min(last - first, (long)TILE), n, &sweep, &tile);
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  if (group_item() == 0) {
    if (chunk >= reporters) totals[1 + chunk] = sweep.running;
    if (sweep.write && last == n) totals[0] = sweep.running;
  }
}

#endif
