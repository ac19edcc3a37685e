// One tile of a compaction on a CPU. Every element is written to a buffer in the cache, whose end
// moves on only if it is kept, so that no branch depends on the data.

typedef struct {
  Item kept[TILE];
  Item rejected[REJECTS ? TILE : 1];
} Tile;

// Writes the element at `place` behind the `total` kept ones, and behind the rejected ones.
KILN_INLINE void stage(bool write, uint place, uint total, Item item, local Tile* tile) {
  if (write) tile->kept[total] = item;
  if (write && REJECTS) tile->rejected[place - total] = item;
}

// Returns how many elements of the tile are kept.
KILN_INLINE uint stage_tile(KILN_PARAMS bool write, long first, uint size, local Tile* tile) {
  uint total = 0;
  Item previous = NEIGHBOURS ? load(first - (first != 0)) : KILN_ZERO(Item);
  uint place = 0;
  for (; place + KILN_PACK <= size; place += KILN_PACK) {
    Item items[KILN_PACK];
    load_pack(first + place, items);
#if WIDE_TEST
    uchar kept[KILN_PACK];
    keep_pack(items, kept);
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      stage(write, place + k, total, items[k], tile);
      total += kept[k];
    }
#else
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      stage(write, place + k, total, items[k], tile);
      total += is_kept(KILN_ARGS first + place + k == 0, previous, items[k]);
      previous = items[k];
    }
#endif
  }
  for (; place < size; ++place) {
    const Item item = load(first + place);
    stage(write, place, total, item, tile);
    total += is_kept(KILN_ARGS first + place == 0, previous, item);
    previous = item;
  }
  return total;
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  const uint total = sweep->write ? stage_tile(KILN_ARGS true, first, size, tile)
                                  : stage_tile(KILN_ARGS false, first, size, tile);
  const ulong before = sweep->running;
  sweep_pass(KILN_ARGS sweep, total);
  if (!sweep->write) return;
  for (long k = 0; k < total; ++k) store(before + k, value(tile->kept[k]));
#if REJECTS
  for (long k = 0; k < size - total; ++k) {
    store_rejected(first - before + k, value(tile->rejected[k]));
  }
#endif
}
