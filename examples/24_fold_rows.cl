// Folds each row of a matrix, one group to a row. The matrix, the operator and the place of the
// results all come from C++, as the hooks `matrix`, `op` and `result`.
kernel void fold_rows(KILN_PARAMS long width) {
  local op_type scratch[KILN_GROUP_SCRATCH];
  const long row = get_group_id(0);
  const long items = get_local_size(0);

  // Each item folds its own columns, and the group joins those that had any.
  op_type own = matrix(row * width + min((long)kiln_rank(), width - 1));
  for (long column = kiln_rank() + items; column < width; column += items) {
    own = op(own, matrix(row * width + column));
  }
  const op_type total = kiln_group_reduce_op(KILN_ARGS own, min(items, width), scratch);
  if (kiln_rank() == 0) result(row, total);
}
