// Folds lines on a CPU. Each item takes one part of `bundle` outer places and of up to BLOCK
// neighbouring columns, and so reads memory in order. Follows common.cl, and either cpu_row.cl or
// cpu_columns.cl.

kernel KILN_GROUP(1) void lines(
    KILN_PARAMS long outers, long length, long inner, long splits, long span, long first_group,
    long bundle, long block) {
  const long group = first_group + get_group_id(0);
  const long blocks = (inner + block - 1) / block;
  const long left = group % blocks * block;
  const long split = group / blocks % splits;
  const long first_outer = group / blocks / splits * bundle;
  const long first = split * span;
  const long last = min(first + span, length);

  for (long outer = first_outer; outer < min(first_outer + bundle, outers); ++outer) {
    const Part part = {outer, length, INNER_ONE ? 1 : inner, splits, split};
#if INNER_ONE
    fold_row(KILN_ARGS part, first, last);
#else
    fold_columns(KILN_ARGS part, first, last, left, min(block, inner - left));
#endif
  }
}
