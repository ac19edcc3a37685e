// How a tile of the GPU radix sort learns the counts of the tiles before it, within one launch.
//
// Follows radix_plan.cl. Constant: WINDOW, the earlier tiles that one step reads.

// A tile's word for a digit: a count, whether it includes all earlier tiles, and the parity of the
// turn that wrote it. The parity tells a fresh word from that of the last pass, so none is cleared.
#define COUNT_MASK 0x3fffffffu
#define INCLUSIVE 0x40000000u
#define PARITY 0x80000000u

KILN_INLINE uint read_status(global uint* word) {
#if KILN_PTX
  return *(volatile global uint*)word;
#else
  return atomic_or(word, 0);
#endif
}

KILN_INLINE void write_status(global uint* word, uint value) {
#if KILN_PTX
  *(volatile global uint*)word = value;
#else
  atomic_xchg(word, value);
#endif
}

// Adds up a digit's counts in the `earlier` tiles before the one that owns `word`.
KILN_INLINE uint look_back(global uint* word, int earlier, uint parity) {
  uint sum = 0;
  for (; earlier > 0; earlier -= WINDOW, word -= WINDOW * RADIX) {
    uint seen[WINDOW];
#pragma unroll
    for (int k = 0; k < WINDOW; ++k) {
      seen[k] = k < earlier ? read_status(word - (k + 1) * RADIX) : parity;
    }
#pragma unroll
    for (int k = 0; k < WINDOW; ++k) {
      while ((seen[k] & PARITY) != parity) seen[k] = read_status(word - (k + 1) * RADIX);
      sum += seen[k] & COUNT_MASK;
      if (seen[k] & INCLUSIVE) return sum;
    }
  }
  return sum;
}
