// Folds lines on a GPU. Neighbouring items take 2^x_bits neighbouring lines; 2^y_bits such runs of
// items share those lines, and the rest of the group takes further ones. Follows lines.cl.

// Along a row that is a whole number of packs, k counts packs and each is folded as it is loaded.
#if KILN_PACK > 1
KILN_INLINE Acc folded_pack(KILN_PARAMS long outer, long length, long k) {
  Acc lanes[KILN_PACK];
  WITH(load_pack, k * KILN_PACK, 0, lanes);
  Acc total = lanes[0];
#pragma unroll
  for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  return total;
}
#undef LOAD
#define LOAD(k, column) folded_pack(KILN_ARGS outer, length, k)
#endif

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
  const long part = min(span, length / KILN_PACK - split * span);

#if COMMUTATIVE
  const long share = 1;
  const int step = team;
  const long last = split * span + part;
#else
  const long share = (part + team - 1) >> y_bits;
  const int step = 1;
  const long last = split * span + min((y + 1) * share, part);
#endif
  const long first = split * span + y * share;
  const bool works = split < splits && first < last;

  Acc total = KILN_ZERO(Acc);
  if (works) {
    Cascade blocks;
    cascade_clear(&blocks);
    bool started = SEEDED;
#ifdef SEED
    if (started) total = SEED(column);
    if (started) cascade_start(&blocks, total);
#endif
    Acc before = total;
    Acc values[UNROLL] = {KILN_ZERO(Acc)};
    long k = first;
    for (; k + (UNROLL - 1) * step < last; k += UNROLL * step) {
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) values[u] = LOAD(k + u * step, column);
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) {
        ADD(before, total, values[u], OPENS(u == 0 && (SUMS || k == first)), k + u * step, column);
      }
      // The loads that are in flight together make a block.
      if (SUMS && SCAN) before = cascade_advance(KILN_ARGS &blocks, total);
      if (SUMS && !SCAN) cascade_add(KILN_ARGS &blocks, total);
      started = true;
    }
    if (SUMS && !SCAN && started) total = cascade_total(KILN_ARGS &blocks);
#pragma unroll
    for (int u = 0; u < UNROLL - 1; ++u) {
      if (k + u * step < last) values[u] = LOAD(k + u * step, column);
    }
#pragma unroll
    for (int u = 0; u < UNROLL - 1; ++u) {
      if (k + u * step < last) {
        const bool fresh = OPENS(u == 0 && ((SUMS && SCAN) || k == first));
        ADD(before, total, values[u], fresh, k + u * step, column);
      }
    }
  }

#if !SCAN
  local Acc totals[GROUP];
  if (works) totals[item] = total;
  for (int distance = 1; distance < team; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (works && y % (2 * distance) == 0 && (y + distance) * share < part) {
      totals[item] = combine(totals[item], totals[item + (distance << x_bits)]);
    }
  }
  if (works && y == 0) store(PART(split, column), totals[item]);
#endif
}
