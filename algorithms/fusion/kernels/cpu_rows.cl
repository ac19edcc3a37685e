// Each item of a CPU makes all the passes over `bundle` lines, one line after the other. Values
// that a later pass needs again lie in its own `spill` elements of scratch. Follows cpu_pass.cl.

kernel KILN_GROUP(1) void rows(KILN_PARAMS long lines, long width, long bundle, long spill) {
  const long first = get_group_id(0) * bundle;
  for (long row = first; row < min(first + bundle, lines); ++row) {
    const StageLine line = {row * width, 0, row, 0, width, get_group_id(0) * spill - row * width};
    run_passes0(KILN_ARGS line, 0);
  }
}
