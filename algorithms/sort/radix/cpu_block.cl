// What the stages of the CPU radix sort share: counting and scattering a block of keys.
//
// Follows sort/common.cl and primitives/prefetch.cl.
// Types: Bits (unsigned), Count (unsigned, and holds the number of keys), Partition (see cpu.cpp).
// Hook: Bits radix_key(Key).
// Constants: BLOCK, BATCH, and COUNTING: whether the keys are plain bytes, whose counts say all
// about the result.

// `counts` has a row of `buckets` for each chunk of the input, and then one with the buckets' ends.
// With one bucket, it and `partition` are null.
#define BUCKET_PARAMS \
  ARRAY_PARAMS, long chunks, long buckets, global Partition *partition, global Count *counts

// Keys are taken in blocks. Their digits are worked out first, in a loop that can be vectorised.
#define EACH_BLOCK(first, size, begin, end) \
  for (long first = begin, size; (size = min(end - first, (long)BLOCK)) > 0; first += BLOCK)

KILN_INLINE uint bit_width(ulong x) { return 64 - clz(x); }

// A batch reads all its indices before it stores through any, so that no read of an index waits for
// the address of an earlier store.
#define IN_BATCH(k) _Pragma("unroll") for (int k = 0; k < BATCH; ++k)

// Adds one to `counts[digit]` for each of `size` digits.
KILN_INLINE void count_block(const uint* digits, long size, Count* counts) {
  long i = 0;
  for (; i + BATCH <= size; i += BATCH) {
    uint own[BATCH];
    IN_BATCH(k) own[k] = digits[i + k];
    IN_BATCH(k) ++counts[own[k]];
  }
  for (; i < size; ++i) ++counts[digits[i]];
}

// Moves each of `size` pairs to the next place of its digit. With `far`, `to` is not in the cache,
// and needs prefetches, since the hardware follows far fewer streams of writes than there are digits.
KILN_INLINE void scatter_block(const uint* digits, long size, Count* next, Pairs from, Pairs to,
                               bool far) {
  long i = 0;
  for (; i + BATCH <= size; i += BATCH) {
    Count places[BATCH];
    IN_BATCH(k) places[k] = digits[i + k];
    IN_BATCH(k) places[k] = next[places[k]]++;
    IN_BATCH(k) {
      to.keys[places[k]] = from.keys[i + k];
      if (VALUES) to.values[places[k]] = from.values[i + k];
      if (far) kiln_prefetch_next_line(to.keys + places[k]);
      if (far && VALUES) kiln_prefetch_next_line(to.values + places[k]);
    }
  }
  for (; i < size; ++i) {
    const Count place = next[digits[i]]++;
    to.keys[place] = from.keys[i];
    if (VALUES) to.values[place] = from.values[i];
  }
}
