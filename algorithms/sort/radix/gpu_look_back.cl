// How a tile of the GPU radix sort learns the counts of the tiles before it, within one launch.
//
// Follows gpu_plan.cl and primitives/device.cl.
// Constants: WINDOW (the earlier tiles that one step reads), COUNT_BITS (of a status word).

// A tile's status word for a digit: a count, whether it includes all earlier tiles, and whether an
// odd or an even sorting pass wrote it. That parity tells a fresh word from the last pass's, so none
// is cleared between passes.
#define INCLUSIVE (1u << COUNT_BITS)
#define PARITY (INCLUSIVE << 1)
#define COUNT_MASK (INCLUSIVE - 1)

// Adds up a digit's counts in the `earlier` tiles before the one that owns `word`.
KILN_INLINE uint look_back(global uint* word, int earlier, uint parity) {
  uint sum = 0;
  for (; earlier > 0; earlier -= WINDOW, word -= WINDOW * RADIX) {
    uint seen[WINDOW];
#pragma unroll
    for (int k = 0; k < WINDOW; ++k) {
      seen[k] = k < earlier ? kiln_poll(word - (k + 1) * RADIX) : parity;
    }
#pragma unroll
    for (int k = 0; k < WINDOW; ++k) {
      while ((seen[k] & PARITY) != parity) seen[k] = kiln_poll(word - (k + 1) * RADIX);
      sum += seen[k] & COUNT_MASK;
      if (seen[k] & INCLUSIVE) return sum;
    }
  }
  return sum;
}
