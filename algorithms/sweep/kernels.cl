// The kernels of a sweep. The skeleton defines Tile, its local memory, and
//   void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep*, local Tile*);
// where `full` says that `size` is TILE. Both forms leave the count of a COUNTED sweep at the start
// of `totals`, and a single pass also posts it.

#if SINGLE_PASS

// `words` starts with a ticket counter. Above its 32 bits stands what lets one memory serve launch
// after launch with no clearing in between: which of two halves holds this launch's status, and how
// many words of the other half the launch before has left to be cleared.
#define HALF_SHIFT 63

kernel void sweep_clear(KILN_PARAMS global ulong* words, long count) {
  if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}

// Tiles are handed out as groups start, so a group only ever waits for one that is running.
KILN_INLINE void join_chain(Chain* chain, global ulong* words, local ulong* ticket) {
  if (kiln_rank() == 0) *ticket = atom_inc(words);
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong drawn = *ticket;
  const uint side = drawn >> HALF_SHIFT;
  chain->tile = (uint)drawn;
  chain->status = words + LEADING_WORDS + side * HALF_WORDS;
  const uint dirty = drawn << 1 >> 33;
#pragma unroll 1
  for (uint w = get_group_id(0) * GROUP + get_local_id(0); w < dirty; w += get_global_size(0)) {
    words[LEADING_WORDS + (1 - side) * HALF_WORDS + w] = 0;
  }
  if (kiln_rank() == 0 && chain->tile == get_num_groups(0) - 1) {
    atom_xchg(words, (ulong)(1 - side) << HALF_SHIFT | (ulong)(chain->entries * STATUS_WORDS) << 32);
  }
}

// Asks the cache for the input of a tile that a later group will take, so that the memory is kept
// busy while groups wait for each other.
KILN_INLINE void prefetch_tile(KILN_PARAMS long first) {
#if KILN_PTX
#define PREFETCH(elements)                                                                   \
  _Pragma("unroll") for (uint line = 0; line * 128 < TILE * sizeof *(elements); line += GROUP) { \
    const uint byte = (line + kiln_rank()) * 128;                                           \
    global const char* at = (global const char*)(elements + first) + byte;                   \
    if (byte < TILE * sizeof *(elements)) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(at)); \
  }
  KILN_INPUTS(PREFETCH)
#endif
}

// With a required group size, NVIDIA's assembler ignores a limit on registers.
#if KILN_PTX && FEW_REGISTERS
#define ONCE_KERNEL kernel
#else
#define ONCE_KERNEL kernel KILN_GROUP(GROUP)
#endif

// One group for each tile. It prefetches the elements that lie `ahead` of its own.
ONCE_KERNEL void sweep_once(
    KILN_PARAMS long n, long ahead, uint write, uint in_place, global ulong* words, uint entries,
    global ulong* totals, MAILBOX_PARAMS) {
  local Tile tile;
  local Window window;
  local ulong ticket;
  const long wanted = get_group_id(0) * TILE + ahead;
  if (wanted + TILE <= n) prefetch_tile(KILN_ARGS wanted);
  Sweep sweep = {0};
  sweep.write = !COUNTED || write;
  sweep.in_place = COUNTED && in_place;
  sweep.chain.entries = entries;
  sweep.chain.window = &window;
  join_chain(&sweep.chain, words, &ticket);
  if (sweep.chain.tile == 0) sweep_seed(KILN_ARGS &sweep);
  const long first = (long)sweep.chain.tile * TILE;
  const uint size = min(n - first, (long)TILE);
#if KILN_PTX
  // Whole tiles get code of their own, with no checks. Other drivers build too slowly for that.
  if (size == TILE) {
    sweep_tile(KILN_ARGS true, first, TILE, n, &sweep, &tile);
  } else {
    sweep_tile(KILN_ARGS false, first, size, n, &sweep, &tile);
  }
#else
  sweep_tile(KILN_ARGS size == TILE, first, size, n, &sweep, &tile);
#endif
#if COUNTED
  if (kiln_rank() == 0 && first + TILE >= n) {
    totals[0] = CARRY_COUNT(sweep.running);
    POST(MAILBOX_ARGS, ulong, CARRY_COUNT(sweep.running));
  }
#endif
}

#else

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
    sweep_seed(KILN_ARGS & sweep);
  } else if (sweep.write) {
    for (uint c = 0; c < chunk; ++c) sweep_pass(KILN_ARGS &sweep, totals[1 + c]);
    sweep_start(&sweep, sweep.running);
  }
  const long last = min(n, (chunk + 1) * chunk_size);
  for (long first = chunk * chunk_size; first < last; first += TILE) {
    const uint size = min(last - first, (long)TILE);
    sweep_tile(KILN_ARGS size == TILE, first, size, n, &sweep, &tile);
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  if (kiln_rank() == 0) {
    if (chunk >= reporters) totals[1 + chunk] = sweep.running;
    if (sweep.write && last == n) totals[0] = sweep.running;
  }
}

#endif
