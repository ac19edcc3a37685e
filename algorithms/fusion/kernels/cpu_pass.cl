// One pass over a line on a CPU, and then the next, whose text comes earlier. The hook `finish` is as
// in gpu_pass.cl. Follows cpu_stage.cl.

KILN_INLINE void STAGE(run_passes)(KILN_PARAMS StageLine line, STAGE(Line) before) {
  STAGE(Line) values[KILN_PACK];
#pragma unroll
  for (int k = 0; k < KILN_PACK; ++k) values[k] = before;
  line.values = values;
#if FOLDS
  STAGE(Cascade) totals;
  STAGE(cascade_clear)(&totals);
  STAGE(run_line)(KILN_ARGS line, 0, line.high, &totals);
  const STAGE(LineAfter) after =
      STAGE(finish)(line.row, true, before, STAGE(cascade_total)(KILN_ARGS &totals));
#else
  STAGE(run_line)(KILN_ARGS line, 0, line.high);
  const STAGE(LineAfter) after = STAGE(finish)(line.row, true, before);
#endif
#if !LAST
  NEXT(run_passes)(KILN_ARGS line, after);
#endif
}
