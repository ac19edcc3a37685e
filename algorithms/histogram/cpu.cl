// Counting on a CPU. Each item has COPIES tables of its own, which neighbouring samples take in
// turn, so that equal samples do not wait for each other. Entry `bins` of a table takes the samples
// that are out of range, in place of a branch.

kernel void histogram_count(KILN_PARAMS long n, long bins, BINNING, global uint* tables,
                            long stride, long chunk_size) {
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
      ++own[k % COPIES * stride + (samples[k] < range ? BIN_OF(samples[k]) : bins)];
    }
  }
  for (; i < last; ++i) {
    const ulong last_sample = sample(load(i));
    if (last_sample < range) ++own[BIN_OF(last_sample)];
  }
}
