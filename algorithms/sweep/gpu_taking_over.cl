// The kernel of a sweep in a single pass, on a device that promises no progress: a group that is
// running may never get on while another waits for it. A COUNTED sweep leaves its count in `totals`.
//
// A group that finds a status entry missing for long takes over the tile that owes it: it sweeps
// that one without writing its output, and then starts its own again. The same code gives the same
// bits, so it does not matter who publishes an entry, or how often. The idea is from Smith, Levien
// and Owens, "Decoupled Fallback".

// With STALLS, each run of this many tiles is handed out backwards.
#define REVERSED_TILES 5

// Tiles are handed out as groups start, so the only late ones are those of running groups.
KILN_INLINE uint draw_tile(global uint* ticket, local uint* drawn) {
  const uint tiles = get_num_groups(0);
  if (kiln_rank() == 0) *drawn = tiles == 1 ? 0 : atomic_inc(ticket);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!STALLS) return *drawn;
  const uint place = *drawn % REVERSED_TILES;
  return min(*drawn - place + REVERSED_TILES, tiles) - 1 - place;
}

// `words` are zeros: a ticket, padded to TICKET_WORDS of 64 bits, and the status.
kernel KILN_GROUP(GROUP) void sweep_once(
    KILN_PARAMS long n, uint write, global uint* words, uint batch_entries, uint prefix_entries,
    uint entries, global ulong* totals) {
  local Tile tile;
  local Window window;
  local uint drawn;
  const uint own = draw_tile(words, &drawn);
  for (uint next = own; next != NO_TILE;) {
    Sweep sweep = {0};
    sweep.write = next == own && (!COUNTED || write);
    sweep.look_back.tile = next;
    sweep.look_back.status.words = words + 2 * TICKET_WORDS;
    sweep.look_back.status.entries = entries;
    sweep.look_back.batch_entries = batch_entries;
    sweep.look_back.prefix_entries = prefix_entries;
    sweep.look_back.window = &window;
    if (kiln_rank() == 0) window.late_near = window.late_far = NO_TILE;
    if (next == 0) sweep_seed(KILN_ARGS &sweep);
    const long first = (long)next * TILE;
    SWEEP_TILE_AT(first, n, &sweep, &tile);
    const uint late = late_tile(&window);
    next = late != NO_TILE ? late : next != own ? own : NO_TILE;
#if COUNTED
    if (kiln_rank() == 0 && next == NO_TILE && first + TILE >= n) {
      totals[0] = CARRY_COUNT(sweep.running);
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
