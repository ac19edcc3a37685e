// How a tile learns the total of all earlier tiles in a single pass.
//
// Each tile publishes its own total. BATCH tiles in a row make a batch, whose last tile publishes
// the batch's total. BATCH batches make a section, whose last tile publishes the prefix: the levels
// of a cascade over all sections so far. A tile joins one prefix, the batches after that, and the
// tiles after those. The grouping follows from the tile's number alone, so the bits of a float
// repeat, and no chain is long. Follows fold/cascade.cl.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// What a group has read.
typedef struct {
  Carry tiles[NEAR * BATCH];
  Carry far[LEVELS + BATCH];  // The levels of the prefix, and the batches after it.
  Carry of_tiles[NEAR];
  Carry of_batches;
  Carry of_far;
  Carry own_batch;
} Window;

typedef struct {
  uint tile;
  global ulong* status;  // Of each tile, then of each batch, then of each level of each prefix.
  uint entries;          // How many those are.
  local Window* window;
} Chain;

// A status is a Carry cut into words: the count, if it is COUNTED, and then VALUE_WORDS of 32 bits.
// Each is stored once, in one atomic write with the bit READY, so a reader that finds that bit in
// all of them needs no fence.
#define STATUS_WORDS (COUNTED + VALUE_WORDS)
#define READY (1UL << 63)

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
#define batch_barrier() __asm__ volatile("bar.warp.sync %0;" : : "r"(kiln_warp_mask()) : "memory")
#else
ulong read_word(global ulong* at) { return atom_add(at, 0); }
void write_word(global ulong* at, ulong word) { atom_xchg(at, word); }
#define batch_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Word w of all entries lies together, so that a batch is read in coalesced accesses.
#define STATUS_WORD(chain, entry, w) ((chain)->status + (w) * (long)(chain)->entries + (entry))
#define BATCH_ENTRY(batch) ((uint)get_num_groups(0) + (batch))
#define PREFIX_ENTRY(section) (BATCH_ENTRY((uint)get_num_groups(0) / BATCH) + (section) * LEVELS)

KILN_INLINE void write_status(const Chain* chain, uint entry, Carry carry) {
  CarryWords cut = {{0}};
  cut.carry = carry;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong bits =
        COUNTED && w == 0 ? upsample(cut.words[COUNTED], cut.words[0]) : cut.words[COUNTED + w];
    write_word(STATUS_WORD(chain, entry, w), READY | bits);
  }
}

KILN_INLINE void await_status(const Chain* chain, uint entry, local Carry* carry) {
  CarryWords cut;
  ulong ready;
  do {
    ready = READY;
#pragma unroll
    for (uint w = 0; w < STATUS_WORDS; ++w) {
      const ulong word = read_word(STATUS_WORD(chain, entry, w));
      cut.words[w == 0 ? 0 : COUNTED + w] = (uint)word;
      if (COUNTED && w == 0) cut.words[COUNTED] = (word & ~READY) >> 32;
      ready &= word;
    }
  } while (!ready);
  *carry = cut.carry;
}

// The total of `count` carries, at least one.
KILN_INLINE Carry fold_carries(KILN_PARAMS local const Carry* carries, uint count) {
  Carry total = carries[0];
#pragma unroll 8
  for (uint k = 1; k < count; ++k) total = CARRY_COMBINE(total, carries[k]);
  return total;
}

// The prefix that the window holds.
KILN_INLINE Levels prefix_in(local const Window* window) {
  Levels prefix;
#pragma unroll
  for (uint level = 0; level < LEVELS; ++level) prefix.at[level] = window->far[level];
  return prefix;
}

// By one item of a section's last tile, which has read the batches before `far` as such.
KILN_INLINE void publish_prefix(KILN_PARAMS const Chain* chain, uint far) {
  local const Window* window = chain->window;
  Carry total = window->own_batch;
#pragma unroll
  for (int part = NEAR - 2; part >= 0; --part) total = CARRY_COMBINE(window->of_tiles[part], total);
  if (BATCH > NEAR) total = CARRY_COMBINE(window->of_batches, total);
  const uint section = far / BATCH;
  Levels prefix = KILN_ZERO(Levels);
  if (section != 0) prefix = prefix_in(window);
  add_to_levels(KILN_ARGS &prefix, section, total);
#pragma unroll
  for (uint level = 0; level < LEVELS; ++level) {
    write_status(chain, PREFIX_ENTRY(section) + level, prefix.at[level]);
  }
}

// Sets `*before` to the total of all earlier tiles, if there are any. `own` is this tile's.
KILN_INLINE void look_back(KILN_PARAMS const Chain* chain, Carry own, Carry* before) {
  local Window* window = chain->window;
  const uint item = kiln_rank();
  const uint batch = chain->tile / BATCH;
#if KILN_PTX
  // The nearest tiles are never ready yet, and asking for them would only slow their writes.
  if (chain->tile != 0) __asm__ volatile("nanosleep.u32 %0;" : : "r"(PAUSE_NS));
#endif

  // The NEAR newest batches are read tile by tile, which saves waiting for their last tiles.
  const uint far = batch - min(batch, NEAR - 1u);
  const uint near = chain->tile - far * BATCH;
  if (item < near) await_status(chain, far * BATCH + item, &window->tiles[item]);
  batch_barrier();
  if (item % BATCH == 0 && item <= near) {
    Carry total = own;
    if (item < near) {
      total = fold_carries(KILN_ARGS window->tiles + item, min(near - item, (uint)BATCH));
      window->of_tiles[item / BATCH] = total;
    }
    if (chain->tile % BATCH == BATCH - 1 && item + BATCH > near) {
      if (item < near) total = CARRY_COMBINE(total, own);
      write_status(chain, BATCH_ENTRY(batch), total);
      window->own_batch = total;
    }
  }

  const uint sections = far / BATCH;
  const uint batches = far % BATCH;
  const uint reader = (item - NEAR * BATCH) % GROUP;
  if (reader < BATCH) {
#pragma unroll 1
    for (uint k = reader + (sections != 0 ? 0 : LEVELS); k < LEVELS + batches; k += BATCH) {
      const uint entry =
          k < LEVELS ? PREFIX_ENTRY(sections - 1) + k : BATCH_ENTRY(sections * BATCH + k - LEVELS);
      await_status(chain, entry, &window->far[k]);
    }
  }
  batch_barrier();
  if (reader == 0 && far != 0) {
    Carry total = KILN_ZERO(Carry);
    if (batches != 0) total = fold_carries(KILN_ARGS window->far + LEVELS, batches);
    window->of_batches = total;
    if (sections != 0) {
      const Levels prefix = prefix_in(window);
      const Carry earlier = total_of_levels(KILN_ARGS &prefix, sections, 0);
      total = batches != 0 ? CARRY_COMBINE(earlier, total) : earlier;
    }
    window->of_far = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (item == 0 && (chain->tile + 1) % (BATCH * BATCH) == 0) publish_prefix(KILN_ARGS chain, far);
  if (far != 0) *before = window->of_far;
#pragma unroll
  for (uint part = 0; part < NEAR; ++part) {
    if (part * BATCH < near) {
      const Carry total = window->of_tiles[part];
      *before = part == 0 && far == 0 ? total : CARRY_COMBINE(*before, total);
    }
  }
}
