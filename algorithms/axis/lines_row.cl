// Folds one part, from `first` to `last`, of a line whose elements are neighbours, on a CPU.
// Follows lines.cl and fold/stretch.cl.

// The elements of a block, in a scan.
#define ROW_CHAIN 32

KILN_INLINE void fold_row(KILN_PARAMS long outer, long length, long splits, long split, long first,
                          long last) {
  const long inner = 1;
#if SCAN
  Acc total = KILN_ZERO(Acc);
  Cascade blocks;
  cascade_clear(&blocks);
  bool started = SEEDED;
#ifdef SEED
  if (started) total = SEED(0);
  if (started) cascade_start(&blocks, total);
#endif
  Acc before = total;
  for (long k = first;; started = true) {
    const long opening = k;
    const long end = SUMS ? min(k + ROW_CHAIN, last) : last;
    for (; k + KILN_PACK <= end; k += KILN_PACK) {
      Acc values[KILN_PACK];
      WITH(load_pack, k, 0, values);
#pragma unroll
      for (int lane = 0; lane < KILN_PACK; ++lane) {
        ADD(before, total, values[lane], OPENS(lane == 0 && k == opening), k + lane, 0);
      }
    }
#pragma unroll 1
    for (; k < end; ++k) {
      const Acc value = LOAD(k, 0);
      ADD(before, total, value, OPENS(k == opening), k, 0);
    }
    if (end == last) break;
    before = cascade_advance(KILN_ARGS &blocks, total);
  }
#else
  store(PART(split, 0), fold_stretch(KILN_ARGS outer, length, first, last));
#endif
}
