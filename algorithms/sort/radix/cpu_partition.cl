// The first stage of the CPU radix sort: one pass scatters the keys into buckets that fit in a
// core's cache. A sample sets the buckets' bounds, so skewed keys fill them evenly.
//
// Follows cpu_block.cl. Type: BucketNumber. Constants:
//   BINS                the equal ranges of bits from which buckets are put together
//   SAMPLES_PER_BUCKET
//   MOST_BUCKETS        the largest `buckets`

KILN_INLINE global BucketNumber* buckets_of_bins(global Partition* partition) {
  return (global BucketNumber*)(partition + 1);
}

// Keys outside the bins fall into the first or the last.
KILN_INLINE uint bin_of(Bits bits, Bits low, uint shift) {
  const Bits bin = (Bits)(bits - low) >> shift;
  return (bin < BINS ? (uint)bin : BINS - 1) & -(uint)(bits >= low);
}

KILN_INLINE void find_buckets(KILN_PARAMS global Partition* partition, const global Key* keys,
                              long size, uint* found) {
  const Bits low = partition->low;
  const uint shift = partition->shift;
  for (long i = 0; i < size; ++i) {
    found[i] = COUNTING ? radix_key(keys[i]) : bin_of(radix_key(keys[i]), low, shift);
  }
#pragma unroll 8
  for (long i = 0; i < size && !COUNTING; ++i) found[i] = buckets_of_bins(partition)[found[i]];
}

KILN_INLINE long chunk_start(long chunk, long chunks, long n) {
  return min((n + chunks - 1) / chunks * chunk, n);
}

// Steps of the golden ratio fall in with no period of the input.
KILN_INLINE Bits sampled_bits(KILN_PARAMS const global Key* keys, long n, uint sample) {
  return radix_key(keys[mul_hi((ulong)sample * 0x9e3779b97f4a7c15UL, (ulong)n)]);
}

// One work-item chooses the bins, and the bucket of each.
kernel void radix_sample(KILN_PARAMS BUCKET_PARAMS) {
  const global Key* in = arrays_of(ARRAY_ARGS).home.keys;
  const uint samples = SAMPLES_PER_BUCKET * buckets;
  ushort hits[BINS];
  Bits low = 0;
  uint shift = 0;
  // While one bin holds most of the sample, the others hold outliers, and it is cut up instead.
  for (int dominant = -1, round = 0; round < 4; ++round) {
    Bits least = ~(Bits)0;
    Bits greatest = 0;
    for (uint k = 0; k < samples; ++k) {
      const Bits bits = sampled_bits(KILN_ARGS in, n, k);
      if (dominant >= 0 && bin_of(bits, low, shift) != dominant) continue;
      least = min(least, bits);
      greatest = max(greatest, bits);
    }
    if (dominant >= 0 && least == greatest) break;
    low = least;
    shift = bit_width((ulong)(greatest - least) / BINS);
    for (uint bin = 0; bin < BINS; ++bin) hits[bin] = 0;
    dominant = -1;
    for (uint k = 0; k < samples; ++k) {
      const uint bin = bin_of(sampled_bits(KILN_ARGS in, n, k), low, shift);
      if (++hits[bin] > samples / 4 * 3) dominant = bin;
    }
    if (dominant < 0) break;
  }
  // A bin is placed by its middle, so that one with many keys gets a bucket to itself.
  for (uint bin = 0, before = 0; bin < BINS; before += hits[bin++]) {
    buckets_of_bins(partition)[bin] =
        min((before + hits[bin] / 2) / SAMPLES_PER_BUCKET, (uint)buckets - 1);
  }
  partition->low = low;
  partition->shift = shift;
  partition->unsorted = 0;
}

// One work-item for each chunk counts its keys by bucket, and looks for one that is out of order.
kernel void radix_count(KILN_PARAMS BUCKET_PARAMS) {
  const long chunk = get_global_id(0);
  const long begin = chunk_start(chunk, chunks, n);
  const long end = chunk_start(chunk + 1, chunks, n);
  const global Key* in = arrays_of(ARRAY_ARGS).home.keys;
  Count own[MOST_BUCKETS];
  for (long b = 0; b < buckets; ++b) own[b] = 0;
  EACH_BLOCK(first, size, begin, end) {
    uint found[BLOCK];
    find_buckets(KILN_ARGS partition, in + first, size, found);
    count_block(found, size, own);
  }
  for (long b = 0; b < buckets; ++b) counts[chunk * buckets + b] = own[b];

  long i = max(begin, 1L);
  while (i < end && radix_key(in[i - 1]) <= radix_key(in[i])) ++i;
  if (i < end) atomic_or(&partition->unsorted, 1);
}

// One work-item for each chunk moves its keys to their buckets, in the spare arrays.
kernel void radix_scatter(KILN_PARAMS BUCKET_PARAMS) {
  if (!partition->unsorted) return;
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

  const Arrays arrays = arrays_of(ARRAY_ARGS);
  const long end = chunk_start(chunk + 1, chunks, n);
  EACH_BLOCK(first, size, chunk_start(chunk, chunks, n), end) {
    const Pairs block = pairs_from(arrays.home, first);
    uint found[BLOCK];
    find_buckets(KILN_ARGS partition, block.keys, size, found);
    scatter_block(found, size, next, block, arrays.spare, true);
  }
}
