// How a tile learns the total of all earlier tiles in a single pass.
//
// Each tile publishes its own total. BATCH tiles in a row make a batch, whose last tile publishes
// the batch's total, and later its prefix: the total of everything up to its end. A tile joins the
// nearest prefix, the batches after that, and the earlier tiles of its own batch. Every fold goes
// from left to right, so the bits of a float do not depend on which prefix happened to be ready.
// A prefix is the Levels of a cascade over the batches, so that a float sum has no long chain.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// What a group has read.
typedef struct {
  Carry tiles[NEAR * BATCH];
  Levels batches[BATCH];  // The nearest first. A batch's own total stands in every level.
  Carry of_tiles[NEAR];
  Levels prefix;  // Of the batches that are not read tile by tile.
  Carry of_batches;
  Carry own_batch;
  uint nearest_prefix;
} Window;

typedef struct {
  uint tile;
  global ulong* status;  // Of each tile, and then of each batch, level by level.
  uint entries;          // How many those are.
  local Window* window;
} Chain;

// A status is a Carry cut into words: the count, if it is COUNTED, and then VALUE_WORDS of 32 bits.
// Each is stored in one atomic write with the state that it belongs to, so a reader that finds the
// same state in all of them needs no fence.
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
// The readers of a batch are one warp, so the two levels are read at the same time.
#define batch_barrier() __asm__ volatile("bar.warp.sync %0;" : : "r"(RUN_MASK) : "memory")
#else
ulong read_word(global ulong* at) { return atom_add(at, 0); }
void write_word(global ulong* at, ulong word) { atom_xchg(at, word); }
#define batch_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Word w of all entries lies together, so that a batch is read in coalesced accesses.
#define STATUS_WORD(chain, entry, w) ((chain)->status + (w) * (long)(chain)->entries + (entry))
#define BATCH_ENTRY(batch, level) \
  ((uint)get_num_groups(0) + (level) * ((uint)get_num_groups(0) / BATCH) + (batch))

KILN_INLINE void write_status(const Chain* chain, uint entry, uint state, Carry carry) {
  CarryWords cut = {{0}};
  cut.carry = carry;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong bits =
        COUNTED && w == 0 ? upsample(cut.words[COUNTED], cut.words[0]) : cut.words[COUNTED + w];
    write_word(STATUS_WORD(chain, entry, w), (ulong)state << STATE_SHIFT | bits);
  }
}

// Reads an entry once. Returns its state, which is empty if its words disagree.
KILN_INLINE uint read_status(const Chain* chain, uint entry, CarryWords* cut) {
  uint state = status_total | status_prefix;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong word = read_word(STATUS_WORD(chain, entry, w));
    cut->words[w == 0 ? 0 : COUNTED + w] = (uint)word;
    if (COUNTED && w == 0) cut->words[COUNTED] = word << 2 >> 34;
    state &= (uint)(word >> STATE_SHIFT);
  }
  return state;
}

KILN_INLINE void await_tile(const Chain* chain, uint tile, local Carry* total) {
  CarryWords cut;
  while (read_status(chain, tile, &cut) == status_empty) continue;
  *total = cut.carry;
}

// Waits until all levels of a batch are in one state, at least `wanted`, and returns that.
KILN_INLINE uint await_batch(const Chain* chain, uint batch, uint wanted, local Levels* levels) {
  CarryWords cuts[LEVELS];
  uint state;
  do {
    state = status_total | status_prefix;
#pragma unroll
    for (uint l = 0; l < LEVELS; ++l) state &= read_status(chain, BATCH_ENTRY(batch, l), &cuts[l]);
  } while (state < wanted);
#pragma unroll
  for (uint l = 0; l < LEVELS; ++l) levels->at[l] = cuts[l].carry;
  return state;
}

// By one item of the last tile of `batch`, once the window holds the prefix of `far` batches.
KILN_INLINE void publish_prefix(KILN_PARAMS const Chain* chain, uint far, uint batch) {
  local const Window* window = chain->window;
  Levels prefix = KILN_ZERO(Levels);
  if (far != 0) prefix = window->prefix;
#pragma unroll 1
  for (uint b = far; b <= batch; ++b) {
    add_to_levels(KILN_ARGS &prefix, b, b < batch ? window->of_tiles[b - far] : window->own_batch);
  }
#pragma unroll
  for (uint l = 0; l < LEVELS; ++l) {
    write_status(chain, BATCH_ENTRY(batch, l), status_prefix, prefix.at[l]);
  }
}

// Sets `*before` to the total of all earlier tiles, if there are any. `own` is this tile's.
KILN_INLINE void look_back(KILN_PARAMS const Chain* chain, Carry own, Carry* before) {
  local Window* window = chain->window;
  const uint item = group_item();
  const uint batch = chain->tile / BATCH;
  const bool closes_batch = chain->tile % BATCH == BATCH - 1;
#if KILN_PTX
  // The nearest tiles are never ready yet, and asking for them would only slow their writes.
  if (chain->tile != 0) __asm__ volatile("nanosleep.u32 %0;" : : "r"(PAUSE_NS));
#endif

  // The NEAR newest batches are read tile by tile, which saves waiting for their last tiles.
  const uint far = batch - min(batch, NEAR - 1u);
  const uint near = chain->tile - far * BATCH;
  if (item < near) await_tile(chain, far * BATCH + item, &window->tiles[item]);
  batch_barrier();
  if (item % BATCH == 0 && item <= near) {
    Carry total = own;
    if (item < near) {
      total = window->tiles[item];
      const uint end = min(item + BATCH, near);
#pragma unroll 8
      for (uint k = item + 1; k < end; ++k) total = CARRY_COMBINE(total, window->tiles[k]);
      window->of_tiles[item / BATCH] = total;
    }
    if (closes_batch && item + BATCH > near) {
      if (item < near) total = CARRY_COMBINE(total, own);
#pragma unroll
      for (uint l = 0; l < LEVELS; ++l) {
        write_status(chain, BATCH_ENTRY(batch, l), status_total, total);
      }
      window->own_batch = total;
    }
  }

  const uint reach = min(far, (uint)BATCH);
  const uint back = (item - NEAR * BATCH) % GROUP;
  if (back < reach) {
    // The farthest batch must have its prefix, so that the window is sure to hold one.
    const uint wanted = back == reach - 1 ? status_prefix : status_total;
    const uint state = await_batch(chain, far - 1 - back, wanted, &window->batches[back]);
    if (state == status_prefix) atomic_min(&window->nearest_prefix, back);
  }
  batch_barrier();
  if (back == 0 && reach != 0) {
    int k = window->nearest_prefix;
    Levels prefix = window->batches[k];
#pragma unroll 1
    while (--k >= 0) add_to_levels(KILN_ARGS &prefix, far - 1 - k, window->batches[k].at[0]);
    window->prefix = prefix;
    window->of_batches = total_of_levels(KILN_ARGS &prefix, far, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (closes_batch && item == 0) publish_prefix(KILN_ARGS chain, far, batch);
  if (reach != 0) *before = window->of_batches;
#pragma unroll
  for (uint part = 0; part < NEAR; ++part) {
    if (part * BATCH < near) {
      const Carry total = window->of_tiles[part];
      *before = part == 0 && reach == 0 ? total : CARRY_COMBINE(*before, total);
    }
  }
}
