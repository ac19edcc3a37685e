// How a tile learns the total of all earlier tiles in a single pass.
//
// Each tile publishes its own total. BATCH tiles in a row make a batch, whose last tile publishes
// the batch's total. BATCH batches make a section, whose last tile publishes the prefix: the levels
// of a cascade over all sections so far. A tile joins one prefix, the batches after that, and the
// tiles after those. The grouping follows from the tile's number alone, so the bits of a float
// repeat, and no chain is long. Follows gpu_status.cl.

// What a group has read.
typedef struct {
  Carry tiles[NEAR * BATCH];
  Carry far[LEVELS + BATCH];  // The levels of the prefix, and the batches after it.
  Carry of_tiles[NEAR];
  Carry of_batches;
  Carry of_far;
  Carry own_batch;
  uint late_near, late_far;  // With TAKES_OVER, the kernel starts these as NO_TILE.
} Window;

// The status has an entry for each tile, then for each batch, then for each level of each prefix.
typedef struct {
  uint tile;
  Status status;
  uint batch_entries;   // Where those of the batches start.
  uint prefix_entries;  // Where those of the prefixes start.
  local Window* window;
} LookBack;

KILN_INLINE uint prefix_entry(const LookBack* state, uint section, uint level) {
  return state->prefix_entries + section * LEVELS + level;
}

#define NO_TILE UINT_MAX

// After a look-back: the earliest tile whose entry did not come, or else NO_TILE.
KILN_INLINE uint late_tile(local const Window* window) {
  return TAKES_OVER ? min(window->late_near, window->late_far) : NO_TILE;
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
KILN_INLINE void publish_prefix(KILN_PARAMS const LookBack* state, uint far) {
  local const Window* window = state->window;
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
    write_status(state->status, prefix_entry(state, section, level), prefix.at[level]);
  }
}

// All items must learn of a late tile. Otherwise each warp needs only what it has read itself.
#if TAKES_OVER
#define LOOK_BACK_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define LOOK_BACK_BARRIER kiln_warp_barrier()
#endif

// Sets `*before` to the total of all earlier tiles, if there are any. `own` is this tile's. If
// it leaves a late_tile, it has set nothing.
KILN_INLINE void look_back(KILN_PARAMS const LookBack* state, Carry own, Carry* before) {
  local Window* window = state->window;
  const uint item = kiln_rank();
  const uint batch = state->tile / BATCH;
  // The nearest tiles are never ready yet, and asking for them would only slow their writes.
  if (state->tile != 0) kiln_pause(PAUSE_NS);

  // The NEAR newest batches are read tile by tile, which saves waiting for their last tiles.
  // One warp reads each, and its first lane folds it.
  const uint far = batch - min(batch, NEAR - 1u);
  const uint near = state->tile - far * BATCH;
  if (item < near && !await_status(state->status, far * BATCH + item, &window->tiles[item])) {
    atomic_min(&window->late_near, far * BATCH + item);
  }
  LOOK_BACK_BARRIER;
  const bool has_near = !TAKES_OVER || window->late_near == NO_TILE;
  if (has_near && item % BATCH == 0 && item <= near) {
    Carry total = own;
    if (item < near) {
      total = fold_carries(KILN_ARGS window->tiles + item, min(near - item, (uint)BATCH));
      window->of_tiles[item / BATCH] = total;
    }
    if (state->tile % BATCH == BATCH - 1 && item + BATCH > near) {
      if (item < near) total = CARRY_COMBINE(total, own);
      write_status(state->status, state->batch_entries + batch, total);
      window->own_batch = total;
    }
  }

  // Meanwhile the next warp reads the prefix of the earlier sections, and the batches after it.
  const uint sections = far / BATCH;
  const uint batches = far % BATCH;
  const uint reader = (item - NEAR * BATCH) % GROUP;
  if (has_near && reader < BATCH) {
#pragma unroll 1
    for (uint k = reader + (sections != 0 ? 0 : LEVELS); k < LEVELS + batches; k += BATCH) {
      const uint entry = k < LEVELS ? prefix_entry(state, sections - 1, k)
                                    : state->batch_entries + (sections * BATCH + k - LEVELS);
      if (!await_status(state->status, entry, &window->far[k])) {
        // The last tile of the section, or of the batch.
        atomic_min(&window->late_far, (sections * BATCH + (k < LEVELS ? 0 : k - LEVELS + 1)) * BATCH - 1);
      }
    }
  }
  LOOK_BACK_BARRIER;
  const bool has_all = late_tile(window) == NO_TILE;
  if (has_all && reader == 0 && far != 0) {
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

  if (!has_all) return;
  if (item == 0 && (state->tile + 1) % (BATCH * BATCH) == 0) publish_prefix(KILN_ARGS state, far);
  if (far != 0) *before = window->of_far;
#pragma unroll
  for (uint part = 0; part < NEAR; ++part) {
    if (part * BATCH < near) {
      const Carry total = window->of_tiles[part];
      *before = part == 0 && far == 0 ? total : CARRY_COMBINE(*before, total);
    }
  }
}
