// One tile of a compaction on a CPU. Every element is written to a buffer in the cache, whose end
// moves on only if it is kept, so that no branch depends on the data.

typedef struct {
  Item kept[TILE];
  Item rejected[REJECTS ? TILE : 1];
} Tile;

// Returns how many elements of the tile are kept.
KILN_INLINE uint sift(KILN_PARAMS bool write, long first, uint size, local Tile* tile) {
  uint total = 0;
  Item previous;
  if (NEIGHBOURS) previous = load(first - (first != 0));
#define SIFT(place, item, is_kept)                              \
  do {                                                          \
    if (write) tile->kept[total] = item;                        \
    if (write && REJECTS) tile->rejected[(place)-total] = item; \
    total += is_kept;                                           \
    previous = item;                                            \
  } while (0)
  uint place = 0;
  for (; place + KILN_PACK <= size; place += KILN_PACK) {
    Item items[KILN_PACK];
    load_pack(first + place, items);
#if WIDE_TEST
    uchar kept[KILN_PACK];
    keep_pack(items, kept);
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) SIFT(place + k, items[k], kept[k]);
#else
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      SIFT(place + k, items[k], IS_KEPT(first + place + k == 0, previous, items[k]));
    }
#endif
  }
  for (; place < size; ++place) {
    const Item item = load(first + place);
    SIFT(place, item, IS_KEPT(first + place == 0, previous, item));
  }
  return total;
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep, local Tile* tile) {
  const uint total = sweep->write ? sift(KILN_ARGS true, first, size, tile)
                                  : sift(KILN_ARGS false, first, size, tile);
  ulong before;
  sweep_advance(KILN_ARGS sweep, total, &before);
  if (!sweep->write) return;
  for (long k = 0; k < total; ++k) store(before + k, value(tile->kept[k]));
#if REJECTS
  for (long k = 0; k < size - total; ++k) {
    store_rejected(first - before + k, value(tile->rejected[k]));
  }
#endif
}
