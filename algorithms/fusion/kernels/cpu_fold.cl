// The share of one item of a CPU in the fold of a walk. Follows cpu_stage.cl.

KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Scratch* scratch) {
  const long first = get_group_id(0) * chunk;
  Cascade totals;
  cascade_clear(&totals);
  run_elements(KILN_ARGS extents(), first, min(first + chunk, n), &totals);
  return cascade_total(KILN_ARGS &totals);
}
