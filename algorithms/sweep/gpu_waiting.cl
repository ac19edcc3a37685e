// The kernel of a sweep in a single pass, on a device whose started groups are sure to finish. It has
// one group for each tile. A COUNTED sweep leaves its count in `totals`, and posts it.

// `words` holds a ticket, padded to TICKET_WORDS, and two halves of HALF_WORDS status words.
// Launches take the halves in turn, and each clears what the one before has left in the other half,
// so that no launch is needed for that. The ticket has three fields, from its lowest bit up.
typedef struct {
  uint tile;   // 32 bits: the next to be handed out.
  uint stale;  // 31 bits: how many words of the other half are still to be cleared.
  uint side;   // 1 bit: the half that this launch uses.
} Ticket;

KILN_INLINE Ticket read_ticket(ulong word) {
  const Ticket ticket = {(uint)word, (uint)(word >> 32) & INT_MAX, (uint)(word >> 63)};
  return ticket;
}

KILN_INLINE ulong first_ticket(uint side, uint stale) {
  return (ulong)side << 63 | (ulong)stale << 32;
}

// Tiles are handed out as groups start, so a group only ever waits for one that is running.
KILN_INLINE void draw_tile(LookBack* state, global ulong* words, local ulong* drawn) {
  if (kiln_rank() == 0) *drawn = atom_inc(words);
  barrier(CLK_LOCAL_MEM_FENCE);
  const Ticket ticket = read_ticket(*drawn);
  const uint other_side = 1 - ticket.side;
  state->tile = ticket.tile;
  state->status.words = words + TICKET_WORDS + ticket.side * HALF_WORDS;
#pragma unroll 1
  for (uint w = get_group_id(0) * GROUP + get_local_id(0); w < ticket.stale;
       w += get_global_size(0)) {
    words[TICKET_WORDS + other_side * HALF_WORDS + w] = 0;
  }
  if (kiln_rank() == 0 && ticket.tile == get_num_groups(0) - 1) {
    atom_xchg(words, first_ticket(other_side, state->status.entries * STATUS_WORDS));
  }
}

KILN_INLINE void prefetch_together(global const void* start, uint bytes) {
#pragma unroll
  for (uint line = 0; line * KILN_PREFETCH_BYTES < bytes; line += GROUP) {
    const uint byte = (line + kiln_rank()) * KILN_PREFETCH_BYTES;
    if (byte < bytes) kiln_prefetch((global const char*)start + byte);
  }
}

// Asks the cache for the input of a tile that a later group will take, so that the memory is kept
// busy while groups wait for each other.
KILN_INLINE void prefetch_tile(KILN_PARAMS long first) {
#define PREFETCH_INPUT(elements) prefetch_together(elements + first, TILE * sizeof *(elements))
  KILN_INPUTS(PREFETCH_INPUT)
#undef PREFETCH_INPUT
}

#if FEW_REGISTERS
#define SWEEP_GROUP KILN_LIMITED_GROUP(GROUP)
#else
#define SWEEP_GROUP KILN_GROUP(GROUP)
#endif

// Each group prefetches the elements that lie `ahead` of its own. See LookBack for the entries.
kernel SWEEP_GROUP void sweep_once(
    KILN_PARAMS long n, long ahead, uint write, uint in_place, global ulong* words,
    uint batch_entries, uint prefix_entries, uint entries, global ulong* totals, MAILBOX_PARAMS) {
  local Tile tile;
  local Window window;
  local ulong drawn;
  const long wanted = get_group_id(0) * TILE + ahead;
  if (wanted + TILE <= n) prefetch_tile(KILN_ARGS wanted);
  Sweep sweep = {0};
  sweep.write = !COUNTED || write;
  sweep.in_place = COUNTED && in_place;
  sweep.look_back.batch_entries = batch_entries;
  sweep.look_back.prefix_entries = prefix_entries;
  sweep.look_back.status.entries = entries;
  sweep.look_back.window = &window;
  draw_tile(&sweep.look_back, words, &drawn);
  if (sweep.look_back.tile == 0) sweep_seed(KILN_ARGS &sweep);
  const long first = (long)sweep.look_back.tile * TILE;
  SWEEP_TILE_AT(first, n, &sweep, &tile);
#if COUNTED
  if (kiln_rank() == 0 && first + TILE >= n) {
    totals[0] = CARRY_COUNT(sweep.running);
    POST(MAILBOX_ARGS, ulong, CARRY_COUNT(sweep.running));
  }
#endif
}
