// The share of one group in a reduction, where a group is a single item. common.cl follows.

KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Scratch* scratch) {
  const long first = get_group_id(0) * chunk;
  return fold_stretch(KILN_ARGS first, min(first + chunk, n));
}
