// How the GPU forms lay a tile out, scan across its packs, and learn its carry.
//
// A tile is ROWS rows of GROUP packs, and each item takes one pack of every row, so that accesses
// are coalesced. Only the packs' totals cross local memory to be put in order.
// For each tile, all items call scan_packs, sweep_publish and sweep_advance. Follows common.cl.

typedef struct {
  Partial slots[PACK_SLOTS];
  Partial scratch[KILN_GROUP_SCRATCH];
} PackTotals;

// The number of this item's pack in `row`.
uint pack_in(uint row) { return row * GROUP + kiln_rank(); }

// The index of its first element, in the tile that starts at `first`.
long pack_start(long first, uint row) {
  return first + kiln_rank() * KILN_PACK + row * (GROUP * KILN_PACK);
}

// How many elements it has in a tile of `size`.
KILN_INLINE uint pack_size(bool full, uint row, uint size) {
  return full ? KILN_PACK : clamp((int)size - (int)pack_in(row) * KILN_PACK, 0, KILN_PACK);
}

// The index of the element before it, or of any other if there is no such pack or element.
KILN_INLINE long before_pack(bool full, long first, uint row, uint size) {
  const long i = pack_size(full, row, size) != 0 ? pack_start(first, row) : first;
  return full && row != 0 ? i - 1 : max(i - 1, 0L);
}

// The index of element k of that pack. Places beyond the tile take its last element.
KILN_INLINE long clamped_index(long first, uint size, uint row, uint k) {
  return first + min(pack_in(row) * KILN_PACK + k, size - 1);
}

// Loads this item's pack in `row` into `values`.
KILN_INLINE void load_row(KILN_PARAMS bool full, long first, uint size, uint row, Loaded* values) {
  if (full) {
    load_pack(pack_start(first, row), values);
  } else {
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) values[k] = load(clamped_index(first, size, row, k));
  }
}

// Items walk the slots ROWS apart, which an even ROWS would put in the same banks.
KILN_INLINE local Partial* pack_total(local PackTotals* totals, uint pack) {
  return &totals->slots[ROWS % 2 ? pack : pack + pack / KILN_BANKS];
}

// Replaces the total of each pack but the first by that of the packs before it, and returns the
// total of the tile. A barrier must come before the slots are read.
KILN_INLINE Partial scan_packs(KILN_PARAMS uint size, local PackTotals* totals) {
  const uint packs = (size + KILN_PACK - 1) / KILN_PACK;
  const uint first = kiln_rank() * ROWS;
  // The global fence keeps the tile's loads ahead of its status, for sweeps that work in place.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  Partial running = *pack_total(totals, first);
#pragma unroll
  for (uint k = 1; k < ROWS; ++k) {
    if (first + k < packs) running = PARTIAL_COMBINE(running, *pack_total(totals, first + k));
  }
  Partial total = running;
  const uint items = (packs + ROWS - 1) / ROWS;
  running = kiln_group_scan(KILN_ARGS running, items, &total, totals->scratch);
#pragma unroll
  for (uint k = 0; k < ROWS; ++k) {
    if (first + k < packs) {
      const Partial own = *pack_total(totals, first + k);
      *pack_total(totals, first + k) = running;
      running = first + k == 0 ? own : PARTIAL_COMBINE(running, own);
    }
  }
  return total;
}

// Tells later tiles of this one's total, which promises them that its input has been read.
KILN_INLINE void sweep_publish(KILN_PARAMS const Sweep* sweep, Carry total) {
#if SINGLE_PASS
  if (kiln_rank() != 0) return;
  if (sweep->in_place) kiln_device_fence();
  write_status(sweep->look_back.status, sweep->look_back.tile, sweep_plus(KILN_ARGS sweep, total));
#endif
}

// Passes this tile. Returns whether anything comes before it, and that total in `*before`. It is
// also a barrier for local memory. If an earlier tile is late, it clears `sweep->write`.
KILN_INLINE bool sweep_advance(KILN_PARAMS Sweep* sweep, Carry total, Carry* before) {
#if SINGLE_PASS
  look_back(KILN_ARGS &sweep->look_back, sweep_plus(KILN_ARGS sweep, total), &sweep->running);
  const bool late = late_tile(sweep->look_back.window) != NO_TILE;
  sweep->write &= !late;
  sweep->started = !late && (sweep->started || sweep->look_back.tile != 0);
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  const bool started = sweep->started;
  *before = sweep->running;
  sweep_pass(KILN_ARGS sweep, total);
  return started;
}
