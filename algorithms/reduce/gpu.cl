// The share of one group in a reduction on a GPU. common.cl follows.

// Returns this group's total to item 0.
KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Scratch* scratch) {
  Acc total = KILN_ZERO(Acc);
#if COMMUTATIVE
  // The whole grid strides over the input together.
  const long first = get_group_id(0) * GROUP * KILN_PACK;
  const long mine = first + kiln_rank() * KILN_PACK;
  if (mine < n) total = fold_packs(KILN_ARGS mine, get_global_size(0) * KILN_PACK, n);
  total = join_items(KILN_ARGS total, n - first, KILN_PACK, scratch);
#else
  // The group walks its chunk in tiles, of which each item folds a few neighbouring packs.
  const long share = UNROLL * KILN_PACK;
  const long first = get_group_id(0) * chunk;
  const long last = min(first + chunk, n);
  for (long tile = first; tile < last; tile += GROUP * share) {
    const long mine = tile + kiln_rank() * share;
    Acc part = KILN_ZERO(Acc);
    if (mine < last) part = fold_packs(KILN_ARGS mine, KILN_PACK, min(mine + share, last));
    part = join_items(KILN_ARGS part, last - tile, share, scratch);
    if (kiln_rank() == 0) total = tile == first ? part : combine(total, part);
  }
#endif
  return total;
}
