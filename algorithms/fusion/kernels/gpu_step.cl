// The parts of one step of a stage, on a GPU. Follows table.cl.

// Runs every GROUP-th element from `first` up to `last`.
KILN_INLINE Total STAGE(run_share)(STEP_PARAMS, uint first, uint last) {
  KILN_UNPACK
  Total total = KILN_ZERO(Total);
#if FOLDS
  STAGE(Acc) own = KILN_ZERO(STAGE(Acc));
#pragma unroll 1
  for (uint i = first; i < last; i += GROUP) {
    const STAGE(Acc) value = STAGE(load)((long)i);
    own = i == first ? value : STAGE(combine)(own, value);
  }
  total.STAGE(of) = own;
#else
#pragma unroll 1
  for (uint i = first; i < last; i += GROUP) STAGE(load)((long)i);
#endif
  return total;
}

#if FOLDS

KILN_INLINE Total STAGE(join_totals)(STEP_PARAMS, Total a, Total b) {
  KILN_UNPACK
  a.STAGE(of) = STAGE(combine)(a.STAGE(of), b.STAGE(of));
  return a;
}

KILN_INLINE void STAGE(finish_total)(STEP_PARAMS, Total total) {
  KILN_UNPACK
  STAGE(finish)(total.STAGE(of));
}

#endif
