// Counting on a CPU. Each item has COPIES tables of its own, which neighbouring samples take in
// turn, so that equal samples do not wait for each other.

kernel void histogram_count(
    KILN_PARAMS long n, long bins, ulong range, ulong whole, ulong fraction_high,
    ulong fraction_low, global uint* tables, long stride, long chunk_size) {
  const Binning binning = {bins, range, whole, fraction_high, fraction_low};
  global uint* own = tables + get_global_id(0) * COPIES * stride;
  for (long k = 0; k < COPIES * stride; ++k) own[k] = 0;
  long i = get_global_id(0) * chunk_size;
  const long last = min(i + chunk_size, n);
  for (; i + KILN_PACK <= last; i += KILN_PACK) {
    Element elements[KILN_PACK];
    ulong samples[KILN_PACK];
    load_pack(i, elements);
    sample_pack(elements, samples);
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      ++own[k % COPIES * stride + bin_or_spare(binning, samples[k])];
    }
  }
  for (; i < last; ++i) {
    const ulong last_sample = sample(load(i));
    if (last_sample < range) ++own[bin_of(binning, last_sample)];
  }
}
