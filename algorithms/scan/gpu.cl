// One tile of a scan on a GPU. The elements wait in registers while the packs' totals are scanned.

typedef PackTotals Tile;

// Loads this item's packs and scans each by itself.
KILN_INLINE void read_packs(KILN_PARAMS bool full, long first, uint size, Acc values[ROWS][KILN_PACK],
                       local Tile* tile) {
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint pack = pack_in(row);
    LOAD_SOME(load, load_pack, first + pack * KILN_PACK, pack_size(full, pack, size), values[row]);
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint count = pack_size(full, pack_in(row), size);
    Acc running = values[row][0];
#pragma unroll
    for (uint k = 1; k < KILN_PACK; ++k) {
      if (k < count) running = combine(running, values[row][k]);
      values[row][k] = running;
    }
    SLOT(tile, pack_in(row)) = running;
  }
}

KILN_INLINE void write_packs(KILN_PARAMS bool full, long first, uint size, Acc values[ROWS][KILN_PACK],
                        bool started, Acc before, local Tile* tile) {
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint pack = pack_in(row);
    const uint count = pack_size(full, pack, size);
    if (count == 0) continue;
    Acc prefix = before;
    if (pack != 0) prefix = started ? combine(before, SLOT(tile, pack)) : SLOT(tile, pack);
    Acc results[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
#if EXCLUSIVE
      results[k] = k == 0 ? prefix : combine(prefix, values[row][k - (k != 0)]);
#else
      results[k] = started || pack != 0 ? combine(prefix, values[row][k]) : values[row][k];
#endif
      if (!full && k < count) store(first + pack * KILN_PACK + k, results[k]);
    }
    if (full) store_pack(first + pack * KILN_PACK, results);
  }
}

KILN_INLINE void sweep_tile(KILN_PARAMS long first, uint size, long n, Sweep* sweep, local Tile* tile) {
  Acc values[ROWS][KILN_PACK];
  if (size == TILE) {
    read_packs(KILN_ARGS true, first, size, values, tile);
  } else {
    read_packs(KILN_ARGS false, first, size, values, tile);
  }
  const Acc total = scan_packs(KILN_ARGS size, tile);
  sweep_publish(sweep, total);
  Acc before;
  const bool started = sweep_advance(KILN_ARGS sweep, total, &before);
  if (!sweep->write) return;
  if (size == TILE) {
    write_packs(KILN_ARGS true, first, size, values, started, before, tile);
  } else {
    write_packs(KILN_ARGS false, first, size, values, started, before, tile);
  }
}
