// Finds the least index in [first, last) at which the hook `holds` does, counted from `first`.
// Each group searches one chunk, and skips it if an earlier chunk is known to have a hit.

KILN_INLINE uint best_so_far(volatile global uint* best) { return atomic_min(best, (uint)NO_HIT); }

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
