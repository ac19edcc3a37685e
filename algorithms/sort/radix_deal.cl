// The CPU radix sort. One pass deals the keys into buckets that fit in a core's cache, and each
// bucket is then sorted there. A sample sets the buckets' bounds, so skewed keys fill them evenly.
//
// Follows radix_bucket.cl. Constants:
//   CELLS         the equal ranges of bits from which buckets are put together
//   MOST_BUCKETS  the largest `buckets`
//   COUNTING      whether the keys are plain bytes, whose counts say all about the result
//   DEALING       whether the program has the kernels that deal, rather than the one that sorts
//   FEW_KEYS      whether there are at most SHORT_RUN keys

#define SAMPLES_PER_BUCKET 16

typedef struct {
  ulong low;
  uint shift;
  uint unsorted;  // Whether any key is below the one before it.
  ushort bucket_of[CELLS];
} Deal;

// `counts` has a row for each chunk of the input, and then one with the buckets' ends.
#define DEAL_PARAMS \
  KILN_PARAMS ARRAY_PARAMS, long chunks, long buckets, global Deal *deal, global Count *counts

// Keys outside the cells fall into the first or the last.
KILN_INLINE uint cell_of(Bits bits, Bits low, uint shift) {
  const Bits cell = (Bits)(bits - low) >> shift;
  return (cell < CELLS ? (uint)cell : CELLS - 1) & -(uint)(bits >= low);
}

KILN_INLINE void find_buckets(KILN_PARAMS const global Deal* deal, const global Key* keys,
                              long size, uint* found) {
  const Bits low = deal->low;
  const uint shift = deal->shift;
  for (long i = 0; i < size; ++i) {
    found[i] = COUNTING ? radix_key(keys[i]) : cell_of(radix_key(keys[i]), low, shift);
  }
#pragma unroll 8
  for (long i = 0; i < size && !COUNTING; ++i) found[i] = deal->bucket_of[found[i]];
}

KILN_INLINE long chunk_start(long chunk, long chunks, long n) {
  return min((n + chunks - 1) / chunks * chunk, n);
}

#if DEALING

// One work-item.
kernel void radix_sample(DEAL_PARAMS) {
  // Steps of the golden ratio fall in with no period of the input.
#define SAMPLE(k) radix_key(HOME.keys[mul_hi((ulong)(k)*0x9e3779b97f4a7c15UL, (ulong)n)])
  const uint samples = SAMPLES_PER_BUCKET * buckets;
  ushort hits[CELLS];
  Bits low = 0;
  uint shift = 0;
  // While one cell holds most of the sample, the others hold outliers, and it is cut up instead.
  for (int crowded = -1, round = 0; round < 4; ++round) {
    Bits least = ~(Bits)0;
    Bits greatest = 0;
    for (uint k = 0; k < samples; ++k) {
      const Bits bits = SAMPLE(k);
      if (crowded >= 0 && cell_of(bits, low, shift) != crowded) continue;
      least = min(least, bits);
      greatest = max(greatest, bits);
    }
    if (crowded >= 0 && least == greatest) break;
    low = least;
    shift = bit_width((ulong)(greatest - least) / CELLS);
    for (uint cell = 0; cell < CELLS; ++cell) hits[cell] = 0;
    crowded = -1;
    for (uint k = 0; k < samples; ++k) {
      const uint cell = cell_of(SAMPLE(k), low, shift);
      if (++hits[cell] > samples / 4 * 3) crowded = cell;
    }
    if (crowded < 0) break;
  }
  // By its middle, so that a cell with many keys gets a bucket to itself.
  for (uint cell = 0, before = 0; cell < CELLS; before += hits[cell++]) {
    deal->bucket_of[cell] = min((before + hits[cell] / 2) / SAMPLES_PER_BUCKET, (uint)buckets - 1);
  }
  deal->low = low;
  deal->shift = shift;
  deal->unsorted = 0;
}

// One work-item for each chunk.
kernel void radix_count(DEAL_PARAMS) {
  const long chunk = get_global_id(0);
  const long begin = chunk_start(chunk, chunks, n);
  const long end = chunk_start(chunk + 1, chunks, n);
  const global Key* in = HOME.keys;
  Count own[MOST_BUCKETS];
  for (long b = 0; b < buckets; ++b) own[b] = 0;
  EACH_BLOCK(first, size, begin, end) {
    uint found[BLOCK];
    find_buckets(KILN_ARGS deal, in + first, size, found);
    count_block(found, size, own);
  }
  for (long b = 0; b < buckets; ++b) counts[chunk * buckets + b] = own[b];

  long i = max(begin, 1L);
  while (i < end && radix_key(in[i - 1]) <= radix_key(in[i])) ++i;
  if (i < end) atomic_or(&deal->unsorted, 1);
}

// One work-item for each chunk.
kernel void radix_deal(DEAL_PARAMS) {
  if (!deal->unsorted) return;
  const long chunk = get_global_id(0);
  Count next[MOST_BUCKETS];
  Count start = 0;
  for (long b = 0; b < buckets; ++b) {
    for (long c = 0; c < chunks; ++c) {
      if (c == chunk) next[b] = start;
      start += counts[c * buckets + b];
    }
    if (chunk == 0) counts[chunks * buckets + b] = start;
  }
  if (COUNTING) return;

  const long end = chunk_start(chunk + 1, chunks, n);
  EACH_BLOCK(first, size, chunk_start(chunk, chunks, n), end) {
    const Pairs block = pairs_from(HOME, first);
    uint found[BLOCK];
    find_buckets(KILN_ARGS deal, block.keys, size, found);
    scatter_block(found, size, next, block, SPARE, true);
  }
}

#elif FEW_KEYS

kernel void radix_buckets(DEAL_PARAMS) { insertion_sort(KILN_ARGS HOME, HOME, n); }

#else

// One work-item for each bucket. A lone bucket was never dealt.
kernel void radix_buckets(DEAL_PARAMS) {
  const bool dealt = buckets > 1;
  if (dealt && !deal->unsorted) return;
  const long bucket = get_global_id(0);
  const global Count* ends = counts + chunks * buckets;
  const long begin = bucket > 0 ? ends[bucket - 1] : 0;
  const long end = dealt ? ends[bucket] : n;
#if COUNTING
  if (dealt) {
    const Key key = bucket ^ radix_key((Key)0);
    for (long i = begin; i < end; ++i) HOME.keys[i] = key;
    return;
  }
#endif
  sort_bucket(KILN_ARGS pairs_from(HOME, begin), pairs_from(SPARE, begin), !dealt, end - begin);
}

#endif
