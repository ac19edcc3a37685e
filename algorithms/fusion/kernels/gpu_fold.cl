// The share of one group of a GPU in the fold of a walk. Its items stride over n blocks, each of a
// pack in UNROLL neighbouring rows, whose common loads a stencil makes once.

#if !EDGES
#define load_pack load_inner_pack
#endif

KILN_INLINE Acc fold_block(KILN_PARAMS Extents shape, uint block) {
  const uint packs = (uint)shape.width / KILN_PACK;
  const uint bands = ((uint)shape.rows + UNROLL - 1) / UNROLL;
  const long column = block % packs * KILN_PACK;
  const long top = block / packs % bands * UNROLL;
  const long outer = block / packs / bands;
  const long first = (outer * shape.rows + top) * shape.width;
  Acc lanes[KILN_PACK] = {KILN_ZERO(Acc)};
  Acc next[KILN_PACK];
  if (outer >= shape.outer_low && outer < shape.outer_high && top >= shape.row_low &&
      top + UNROLL <= shape.row_high && column >= shape.column_low &&
      column + KILN_PACK <= shape.column_high) {
    load_inner_pack(first + column, first, outer, top, 0, lanes);
#pragma unroll
    for (int e = 1; e < UNROLL; ++e) {
      const long down = e * shape.width;
      load_inner_pack(first + column + down, first + down, outer, top + e, 0, next);
      combine_pack(lanes, next, lanes);
    }
  } else {
#pragma unroll 1
    for (int e = 0; e < UNROLL && top + e < shape.rows; ++e) {
      const long start = first + e * shape.width;
      load_pack(start + column, start, outer, top + e, 0, next);
#pragma unroll
      for (int k = 0; k < KILN_PACK; ++k) lanes[k] = e == 0 ? next[k] : combine(lanes[k], next[k]);
    }
  }
  Acc total = lanes[0];
#pragma unroll
  for (int k = 1; k < KILN_PACK; ++k) total = combine(total, lanes[k]);
  return total;
}

KILN_INLINE Acc group_total(KILN_PARAMS long n, long chunk, local Scratch* scratch) {
  const Extents shape = extents();
  const uint first = get_group_id(0) * GROUP;
  Acc total = KILN_ZERO(Acc);
#pragma unroll 1
  for (uint block = first + kiln_rank(); block < n; block += get_global_size(0)) {
    const Acc part = fold_block(KILN_ARGS shape, block);
    total = block < first + GROUP ? part : combine(total, part);
  }
  return join_items(KILN_ARGS total, n - first, 1, scratch);
}
