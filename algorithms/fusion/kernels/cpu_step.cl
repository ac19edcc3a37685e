// One step of a stage, on a CPU. Follows table.cl and cpu_stage.cl.

KILN_CALLED void STAGE(run_step)(STEP_PARAMS) {
  KILN_UNPACK
#if FOLDS
  STAGE(Cascade) totals;
  STAGE(cascade_clear)(&totals);
  STAGE(run_elements)(KILN_ARGS STAGE(extents)(), 0, words[1], &totals);
  STAGE(finish)(STAGE(cascade_total)(KILN_ARGS &totals));
#else
  STAGE(run_elements)(KILN_ARGS STAGE(extents)(), 0, words[1]);
#endif
}
