// Chooses the stage of a step, so that the barriers of gpu_steps.cl stand once for all stages. Follows
// gpu_step.cl. From here on, the hooks' arguments are a step's.

#undef KILN_PARAMS
#undef KILN_ARGS
#define KILN_PARAMS STEP_PARAMS,
#define KILN_ARGS STEP_ARGS,

#define IS_STAGE(k) || words[0] == k
#define RUN_SHARE(k) if (words[0] == k) total = run_share##k(STEP_ARGS, first, last);
#define JOIN_TOTALS(k) if (words[0] == k) a = join_totals##k(STEP_ARGS, a, b);
#define FINISH_TOTAL(k) if (words[0] == k) finish_total##k(STEP_ARGS, total);

KILN_INLINE bool step_folds(local const ulong* words) { return false EACH_FOLDING_STAGE(IS_STAGE); }

KILN_INLINE Total run_share(STEP_PARAMS, uint first, uint last) {
  Total total = KILN_ZERO(Total);
  EACH_STAGE(RUN_SHARE)
  return total;
}

KILN_INLINE Total join_totals(STEP_PARAMS, Total a, Total b) {
  EACH_FOLDING_STAGE(JOIN_TOTALS)
  return a;
}

KILN_INLINE void finish_total(STEP_PARAMS, Total total) { EACH_FOLDING_STAGE(FINISH_TOTAL) }
