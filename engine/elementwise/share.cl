// The share of one item of a GPU in the rows of a grid, for the hook `body`: one pack, or DEPTH
// elements that lie a group's width apart. With INSIDE, the hook `inner` does the same as `body`,
// but only within the margins.

#if !INSIDE
#define inner body
#define inner_pack body_pack
#endif

// The row starts at `first`. Without TAIL, `width` is a whole number of packs.
KILN_INLINE void run_share(KILN_PARAMS long first, long width, bool is_inner_row) {
  const long step = DEPTH > 1 ? get_local_size(0) : 1;
  const long i = first + (DEPTH > 1 ? get_group_id(0) * step * DEPTH + get_local_id(0)
                                    : get_global_id(0) * KILN_PACK);
  const long last = i + (DEPTH * KILN_PACK - 1) * step;
  if (is_inner_row && (MARGIN_X == 0 || i >= MARGIN_X) && last < width - MARGIN_X) {
#if KILN_PACK > 1
    inner_pack(i);
#else
#pragma unroll
    for (int e = 0; e < DEPTH; ++e) inner(i + e * step);
#endif
    return;
  }
#if INSIDE || DEPTH > 1 || (TAIL && KILN_PACK > 1)
#pragma unroll 1
  for (long k = i; k <= last && k < width; k += step) body(k);
#endif
}
