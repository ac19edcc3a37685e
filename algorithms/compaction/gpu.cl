// One tile of a compaction on a GPU. The kept elements are gathered in local memory, the rejected
// ones behind them, and both leave in coalesced writes.
//
// Where groups wait, the output may be the input: a tile writes only to its own elements and to those
// of earlier tiles, which had read theirs when they published their totals.

typedef union {
  PackTotals totals;
  Out staged[TILE];
} Tile;

// Loads this item's packs. Bit k of kept[row] says whether element k of that pack stays.
KILN_INLINE void read_packs(KILN_PARAMS bool full, long first, uint size,
                            Item items[ROWS][KILN_PACK], uint kept[ROWS], local Tile* tile) {
  Item previous[ROWS];
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    load_row(KILN_ARGS full, first, size, row, items[row]);
    previous[row] = NEIGHBOURS ? load(before_pack(full, first, row, size)) : KILN_ZERO(Item);
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint count = pack_size(full, row, size);
    kept[row] = 0;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k < count) {
        const bool is_first = row == 0 && k == 0 && pack_start(first, 0) == 0;
        const bool stays = is_kept(KILN_ARGS is_first, previous[row], items[row][k]);
        kept[row] |= (uint)stays << k;
        previous[row] = items[row][k];
      }
    }
    *pack_total(&tile->totals, pack_in(row)) = popcount(kept[row]);
  }
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  Item items[ROWS][KILN_PACK];
  uint kept[ROWS];
  read_packs(KILN_ARGS full, first, size, items, kept, tile);
  const uint total = scan_packs(KILN_ARGS size, &tile->totals);
  sweep_publish(KILN_ARGS sweep, total);

  // The offsets join the flags, since the staged elements take the slots' memory.
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint pack = pack_in(row);
    if (pack != 0) kept[row] |= *pack_total(&tile->totals, pack) << 16;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (sweep->write) {
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
      uint offset = kept[row] >> 16;
#pragma unroll
      for (uint k = 0; k < KILN_PACK; ++k) {
        const uint place = pack_in(row) * KILN_PACK + k;
        const bool stays = kept[row] >> k & 1;
        if (stays || (REJECTS && (full || place < size))) {
          tile->staged[stays ? offset : total + place - offset] = value(items[row][k]);
        }
        offset += stays;
      }
    }
  }

  ulong before;
  sweep_advance(KILN_ARGS sweep, total, &before);
  if (!sweep->write) return;
#pragma unroll 4
  for (uint k = kiln_rank(); k < total; k += GROUP) store(before + k, tile->staged[k]);
#if REJECTS
#pragma unroll 4
  for (uint k = kiln_rank(); k < size - total; k += GROUP) {
    store_rejected(first - before + k, tile->staged[total + k]);
  }
#endif
}
