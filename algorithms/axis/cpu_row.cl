// Folds one part, from `first` to `last`, of a line whose elements are neighbours, on a CPU.
// Follows common.cl and the primitive fold_stretch.

// The elements of a block, in a scan.
#define ROW_CHAIN 32

KILN_INLINE void fold_row(KILN_PARAMS Part part, long first, long last) {
#if SCAN
  Acc total = KILN_ZERO(Acc);
  Cascade blocks;
  cascade_clear(&blocks);
  bool started = is_seeded(part);
  if (started) total = seed_of(KILN_ARGS part, 0);
  if (started) cascade_start(&blocks, total);
  Acc before = total;
  for (long k = first;; started = true) {
    const long opening = k;
    const long end = SUMS ? min(k + ROW_CHAIN, last) : last;
    for (; k + KILN_PACK <= end; k += KILN_PACK) {
      Acc values[KILN_PACK];
      load_pack_at(KILN_ARGS part, k, 0, values);
#pragma unroll
      for (int lane = 0; lane < KILN_PACK; ++lane) {
        const bool fresh = lane == 0 && k == opening && opens_empty(part);
        total = add_element(KILN_ARGS part, k + lane, 0, &before, started, total, values[lane],
                            fresh);
      }
    }
#pragma unroll 1
    for (; k < end; ++k) {
      total = add_element(KILN_ARGS part, k, 0, &before, started, total,
                          load_at(KILN_ARGS part, k, 0), k == opening && opens_empty(part));
    }
    if (end == last) break;
    before = cascade_advance(KILN_ARGS &blocks, total);
  }
#else
  store(total_index(part, part.split, 0), fold_stretch(KILN_ARGS part, first, last));
#endif
}
