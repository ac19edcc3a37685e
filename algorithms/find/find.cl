// Finds the least index in [first, last) at which the hook `holds` does, counted from `first`.
// Each group searches one chunk, and skips it if an earlier chunk is known to have a hit.

#define NONE 0xffffffffu

// The least hit in the packs at i, i + stride, ... below `last`. The final one may be cut short.
KILN_INLINE long first_hit(KILN_PARAMS long i, long stride, long last) {
  for (; i + (UNROLL - 1) * stride + KILN_PACK <= last; i += UNROLL * stride) {
    Flag flags[UNROLL][KILN_PACK];
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) holds_pack(i + u * stride, flags[u]);
    Flag some = 0;
#pragma unroll
    for (int lane = 0; lane < KILN_PACK; ++lane) {
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) some |= flags[u][lane];
    }
    if (some) break;
  }
#pragma unroll 1
  for (; i < last; i += stride) {
#pragma unroll 1
    for (long k = i; k < min(i + KILN_PACK, last); ++k) {
      if (holds(k)) return k;
    }
  }
  return last;
}

kernel KILN_GROUP(GROUP) void find(
    KILN_PARAMS long first, long last, long chunk, volatile global uint* best) {
  const long start = first + get_group_id(0) * chunk;
  const long end = min(start + chunk, last);
#if GROUP == 1
  if (atomic_min(best, NONE) < start - first) return;
  const long hit = first_hit(KILN_ARGS start, KILN_PACK, end);
  if (hit < end) atomic_min(best, (uint)(hit - first));
#else
  local uint known[1];  // An array, or clang takes it to be unset in the other items.
  local uint ours;
  if (get_local_id(0) == 0) {
    known[0] = atomic_min(best, NONE);
    ours = NONE;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (known[0] >= start - first) {
    const long hit =
        first_hit(KILN_ARGS start + get_local_id(0) * KILN_PACK, GROUP * KILN_PACK, end);
    if (hit < end) atomic_min(&ours, (uint)(hit - first));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && ours != NONE) atomic_min(best, ours);
#endif
}
