// One tile of a scan on a GPU. The elements wait in registers while the packs' totals are scanned.

typedef struct {
  PackTotals totals;
  DEALT_RESULTS(Acc);
} Tile;

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  Acc values[ROWS][KILN_PACK];
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    LOAD_PACK(load, load_pack, row, values[row]);
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    Acc running = values[row][0];
#pragma unroll
    for (uint k = 1; k < KILN_PACK; ++k) {
      const Acc value = values[row][k];
      if (k < pack_size(full, row, size)) running = combine(running, value);
      values[row][k] = running;
    }
    SLOT(&tile->totals, pack_in(row)) = running;
  }

  const Acc total = scan_packs(KILN_ARGS size, &tile->totals);
  sweep_publish(KILN_ARGS sweep, total);
  Acc before;
  const bool started = sweep_advance(KILN_ARGS sweep, total, &before) || SEEDED;
  if (!sweep->write) return;

#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint count = pack_size(full, row, size);
    if (!DEALS && count == 0) continue;
    const bool leads = row == 0 && kiln_rank() == 0;
    Acc prefix = before;
    if (!leads) prefix = SLOT(&tile->totals, pack_in(row));
    if (!leads && started && count != 0) prefix = combine(before, prefix);
    Acc results[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
#if EXCLUSIVE
      const Acc within = values[row][k - (k != 0)];
      results[k] = k != 0 && k < count ? combine(prefix, within) : prefix;
#else
      const Acc within = values[row][k];
      results[k] = k < count && (started || !leads) ? combine(prefix, within) : within;
#endif
    }
    STORE_PACK(row, results, tile->dealt);
  }
}
