// Folds lines on a GPU. Neighbouring items take 2^x_bits neighbouring lines; 2^y_bits such runs of
// items share those lines, and the rest of the group takes further ones. Follows common.cl.

// Along a row that is a whole number of packs, k counts packs and each is folded as it is loaded.
KILN_INLINE Acc load_step(KILN_PARAMS Part part, long k, long column) {
#if KILN_PACK > 1
  Acc lanes[KILN_PACK];
  load_pack_at(KILN_ARGS part, k * KILN_PACK, 0, lanes);
  Acc total = lanes[0];
#pragma unroll
  for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  return total;
#else
  return load_at(KILN_ARGS part, k, column);
#endif
}

// Folds the steps at first, first + step, ... below `last`, at least one.
KILN_INLINE Acc fold_share(KILN_PARAMS Part part, long column, long first, int step, long last) {
  Acc total = KILN_ZERO(Acc);
  Cascade blocks;
  cascade_clear(&blocks);
  bool started = is_seeded(part);
  if (started) total = seed_of(KILN_ARGS part, column);
  if (started) cascade_start(&blocks, total);
  Acc before = total;
  Acc values[UNROLL] = {KILN_ZERO(Acc)};
  long k = first;
  for (; k + (UNROLL - 1) * step < last; k += UNROLL * step) {
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) values[u] = load_step(KILN_ARGS part, k + u * step, column);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      const bool fresh = u == 0 && (SUMS || k == first) && opens_empty(part);
      total = add_element(KILN_ARGS part, k + u * step, column, &before, started, total, values[u],
                          fresh);
    }
    // The loads that are in flight together make a block.
    if (SUMS && SCAN) before = cascade_advance(KILN_ARGS &blocks, total);
    if (SUMS && !SCAN) cascade_add(KILN_ARGS &blocks, total);
    started = true;
  }
  if (SUMS && !SCAN && started) total = cascade_total(KILN_ARGS &blocks);
#pragma unroll
  for (int u = 0; u < UNROLL - 1; ++u) {
    if (k + u * step < last) values[u] = load_step(KILN_ARGS part, k + u * step, column);
  }
#pragma unroll
  for (int u = 0; u < UNROLL - 1; ++u) {
    if (k + u * step < last) {
      const bool fresh = u == 0 && ((SUMS && SCAN) || k == first) && opens_empty(part);
      total = add_element(KILN_ARGS part, k + u * step, column, &before, started, total, values[u],
                          fresh);
    }
  }
  return total;
}

kernel KILN_GROUP(GROUP) void lines(
    KILN_PARAMS long outers, long length, long inner, long splits, long span, long first_group,
    int x_bits, int y_bits) {
  const uint item = get_local_id(0);
  const int team = 1 << y_bits;
  const int y = item >> x_bits & (team - 1);
  const long task = (first_group + get_group_id(0)) * (GROUP >> y_bits) +
                    (item >> (x_bits + y_bits) << x_bits) + (item & ((1 << x_bits) - 1));
  const long split = task < outers * inner ? 0 : task / (outers * inner);
  const long line = task - split * outers * inner;
  const long outer = INNER_ONE ? line : line / inner;
  const long column = INNER_ONE ? 0 : line - outer * inner;
  const long size = min(span, length / KILN_PACK - split * span);

#if COMMUTATIVE
  const long share = 1;
  const int step = team;
  const long last = split * span + size;
#else
  const long share = (size + team - 1) >> y_bits;
  const int step = 1;
  const long last = split * span + min((y + 1) * share, size);
#endif
  const long first = split * span + y * share;
  const bool works = split < splits && first < last;

  const Part part = {outer, length, inner, splits, split};
  Acc total = KILN_ZERO(Acc);
  if (works) total = fold_share(KILN_ARGS part, column, first, step, last);

#if !SCAN
  local Acc totals[GROUP];
  if (works) totals[item] = total;
  for (int distance = 1; distance < team; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (works && y % (2 * distance) == 0 && (y + distance) * share < size) {
      totals[item] = combine(totals[item], totals[item + (distance << x_bits)]);
    }
  }
  if (works && y == 0) store(total_index(part, split, column), totals[item]);
#endif
}
