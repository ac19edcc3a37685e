// How the GPU forms lay a tile out, and the scan across its packs.
//
// A tile is ROWS rows of GROUP packs, and each item takes one pack of every row, so that accesses
// are coalesced. Only the packs' totals cross local memory to be put in order.

#define PACKS (GROUP * ROWS)

typedef struct {
  Partial slots[PACKS + PACKS / 32];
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

// Items walk the slots ROWS apart, which an even ROWS would put in the same banks.
#define SLOT(totals, pack) (totals)->slots[ROWS % 2 ? (pack) : (pack) + (pack) / 32]

// Loads this item's pack in `row` into `values`. Places beyond the tile take its last element.
#define LOAD_PACK(hook, hook_pack, row, values) \
  do { \
    if (full) { \
      hook_pack(pack_start(first, row), values); \
    } else { \
      _Pragma("unroll") for (uint k = 0; k < KILN_PACK; ++k) { \
        (values)[k] = hook(first + min(pack_in(row) * KILN_PACK + k, size - 1)); \
      } \
    } \
  } while (0)

#if KILN_PTX
#define TEAM KILN_SUB_GROUP
#define team_barrier() __asm__ volatile("bar.warp.sync %0;" : : "r"(kiln_warp_mask()) : "memory")
#else
#define TEAM GROUP
#define team_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Where an output takes no whole packs, a team of items deals its results out again through
// `dealt`, so that neighbouring items store neighbouring elements.
#define DEALT_RESULTS(Type) Type dealt[DEALS ? GROUP * KILN_PACK : 1] __attribute__((aligned(16)))

// Stores `values` with the hook `store`, as this item's pack in `row`. Every item must call it.
#define STORE_PACK(row, values, dealt) \
  do { \
    if (DEALS) { \
      _Pragma("unroll") for (uint k = 0; k < KILN_PACK; ++k) { \
        (dealt)[kiln_rank() * KILN_PACK + k] = (values)[k]; \
      } \
      team_barrier(); \
      const uint own = kiln_rank() / TEAM * TEAM * KILN_PACK + kiln_rank() % TEAM; \
      _Pragma("unroll") for (uint k = 0; k < KILN_PACK; ++k) { \
        const uint later = (row) * GROUP * KILN_PACK + k * TEAM; \
        if (full || own + later < size) store(first + own + later, (dealt)[own + k * TEAM]); \
      } \
      team_barrier(); \
    } else if (full) { \
      store_pack(pack_start(first, row), values); \
    } else { \
      _Pragma("unroll") for (uint k = 0; k < KILN_PACK; ++k) { \
        if (k < pack_size(full, row, size)) store(pack_start(first, row) + k, (values)[k]); \
      } \
    } \
  } while (0)

// Replaces the total of each pack but the first by that of the packs before it, and returns the
// total of the tile. A barrier must come before the slots are read.
KILN_INLINE Partial scan_packs(KILN_PARAMS uint size, local PackTotals* totals) {
  const uint packs = (size + KILN_PACK - 1) / KILN_PACK;
  const uint first = kiln_rank() * ROWS;
  // The global fence keeps the tile's loads ahead of its status, for sweeps that work in place.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  Partial running = SLOT(totals, first);
#pragma unroll
  for (uint k = 1; k < ROWS; ++k) {
    if (first + k < packs) running = PARTIAL_COMBINE(running, SLOT(totals, first + k));
  }
  Partial total = running;
  running = kiln_group_scan(KILN_ARGS running, (packs + ROWS - 1) / ROWS, &total, totals->scratch);
#pragma unroll
  for (uint k = 0; k < ROWS; ++k) {
    if (first + k < packs) {
      const Partial own = SLOT(totals, first + k);
      SLOT(totals, first + k) = running;
      running = first + k == 0 ? own : PARTIAL_COMBINE(running, own);
    }
  }
  return total;
}
