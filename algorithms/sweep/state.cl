// A sweep visits the tiles of a range and gives each the total of those before it, its Carry. This
// file passes that total from tile to tile; kernels.cl, which comes last, calls the skeleton.
//
// The skeleton defines Carry and CARRY_COMBINE(a, b), CARRY_COUNT(carry) if it is COUNTED, and
// CARRY_SEED if something comes before the first element. For each tile,
// all items call sweep_publish and then sweep_advance.

#define TILE (GROUP * ROWS * KILN_PACK)

#if SINGLE_PASS
// What a group has read of the WINDOW tiles before its own, the nearest first.
typedef struct {
  Carry totals[WINDOW];
  uint nearest_prefix;
  Carry before;
} Window;
#endif

typedef struct {
  Carry running;  // Of all that has been passed.
  bool started;   // Whether anything has.
  bool write;     // False in a pass that only wants totals.
#if SINGLE_PASS
  long tile;
  global ulong* status;
  local Window* window;
#endif
} Sweep;

KILN_INLINE void sweep_seed(KILN_PARAMS Sweep* sweep) {
#ifdef CARRY_SEED
  sweep->running = CARRY_SEED;
  sweep->started = true;
#endif
}

#if SINGLE_PASS

// A tile's status is its Carry cut into words: the count, if it is COUNTED, and then VALUE_WORDS of
// 32 bits. Each is stored in one atomic write with the state that it belongs to, so a reader that
// finds the same state in all of them needs no fence.
#define STATUS_WORDS (COUNTED + VALUE_WORDS)
#define STATE_SHIFT 62
enum { status_empty, status_total, status_prefix };

typedef union {
  uint words[2 * COUNTED + VALUE_WORDS];
  Carry carry;
} CarryWords;

#if KILN_PTX
ulong read_word(global ulong* at) {
  ulong word;
  __asm__ volatile("ld.volatile.global.u64 %0, [%1];" : "=l"(word) : "l"(at) : "memory");
  return word;
}
void write_word(global ulong* at, ulong word) {
  __asm__ volatile("st.volatile.global.u64 [%0], %1;" : : "l"(at), "l"(word) : "memory");
}
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
ulong read_word(global ulong* at) { return atom_add(at, 0); }
void write_word(global ulong* at, ulong word) { atom_xchg(at, word); }
#endif

// Word w of all tiles lies together, so that a window is read in coalesced accesses.
#define STATUS_WORD(sweep, tile, w) ((sweep)->status + (w)*get_num_groups(0) + (tile))

KILN_INLINE void write_status(const Sweep* sweep, uint state, Carry carry) {
  CarryWords cut = {{0}};
  cut.carry = carry;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong bits =
        COUNTED && w == 0 ? upsample(cut.words[COUNTED], cut.words[0]) : cut.words[COUNTED + w];
    write_word(STATUS_WORD(sweep, sweep->tile, w), (ulong)state << STATE_SHIFT | bits);
  }
}

KILN_INLINE uint read_status(const Sweep* sweep, long tile, CarryWords* cut) {
  uint state = status_total | status_prefix;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong word = read_word(STATUS_WORD(sweep, tile, w));
    cut->words[w == 0 ? 0 : COUNTED + w] = (uint)word;
    if (COUNTED && w == 0) cut->words[COUNTED] = word << 2 >> 34;
    state &= (uint)(word >> STATE_SHIFT);
  }
  return state;
}

// Waits for the total of all earlier tiles. Floats are folded left to right from the nearest
// finished prefix, which was made the same way, so their bits do not depend on which one that is.
// An EXACT type has no such need, and each run of lanes first folds its part as a tree.
KILN_INLINE Carry look_back(KILN_PARAMS const Sweep* sweep) {
  local Window* window = sweep->window;
  const uint reach = min(sweep->tile, (long)WINDOW);
  const uint back = group_item();
  CarryWords cut = {{0}};
  uint state = status_empty;
  if (back < reach) {
    // The farthest tile must be finished, so that the window is sure to hold a prefix.
    const uint wanted = back == reach - 1 ? status_prefix : status_total;
    while (state < wanted) state = read_status(sweep, sweep->tile - 1 - back, &cut);
  }
  Carry total = cut.carry;
#if EXACT && !KILN_LOCAL_MEMORY
  const uint span = RUN;
  const uint lane = back % RUN;
  if (back - lane < reach) {
    for (uint step = 1; step < RUN; step *= 2) {
      Carry older = total;
      TAKE_FROM_LANE(Carry, older, lane + step);
      const uint older_state = word_of_lane(state, lane + step);
      if (state == status_total && lane + step < RUN) {
        total = CARRY_COMBINE(older, total);
        state = older_state;
      }
    }
  }
#else
  const uint span = 1;
#endif
  if (back < reach && back % span == 0) {
    window->totals[back / span] = total;
    if (state == status_prefix) atomic_min(&window->nearest_prefix, back / span);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (back == 0) {
    total = sweep->running;
    if (reach != 0) {
      int k = window->nearest_prefix;
      total = window->totals[k];
#pragma unroll 4
      while (--k >= 0) total = CARRY_COMBINE(total, window->totals[k]);
    }
    window->before = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return window->before;
}

#endif

// Tells later tiles of this one's total, which promises them that its input has been read.
KILN_INLINE void sweep_publish(const Sweep* sweep, Carry total) {
#if SINGLE_PASS
  if (group_item() == 0 && sweep->tile != 0) write_status(sweep, status_total, total);
#endif
}

// Passes this tile. Returns whether anything comes before it, and that total in `*before`. It is
// also a barrier for local memory.
KILN_INLINE bool sweep_advance(KILN_PARAMS Sweep* sweep, Carry total, Carry* before) {
#if SINGLE_PASS
  sweep->running = look_back(KILN_ARGS sweep);
  sweep->started |= sweep->tile != 0;
#elif GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  const bool started = sweep->started;
  *before = sweep->running;
  sweep->running = started ? CARRY_COMBINE(*before, total) : total;
  sweep->started = true;
#if SINGLE_PASS
  if (group_item() == 0) write_status(sweep, status_prefix, sweep->running);
#endif
  return started;
}
