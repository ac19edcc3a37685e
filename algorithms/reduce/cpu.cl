// The share of one group in a reduction, where a group is a single item. common.cl follows.

typedef int Scratch;

KILN_INLINE Acc join_items(KILN_PARAMS Acc total, long count, long share, local Scratch* scratch) {
  return total;
}

KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Scratch* scratch) {
  const long first = get_group_id(0) * chunk;
  return fold_stretch(KILN_ARGS first, min(first + chunk, n));
}
