// What both forms of the histogram share. Its hooks:
//   Element load(long i);  ulong sample(Element);  void store(long bin, ulong count).
// A sample below `range` is counted, in the bin of that number or, if SCALED, in bin
// floor(sample * bins / range). Counts gather in 32-bit tables, none of which sees 2^32 samples.

// bins / range is `whole` and a 128-bit fraction, rounded up. That is exact for every sample, and
// so is the fraction's high half alone, rounded up, unless the range is WIDE: above 2^32.
typedef struct {
  long bins;
  ulong range, whole, fraction_high, fraction_low;
} Binning;

KILN_INLINE ulong bin_of(Binning binning, ulong offset) {
  const ulong whole = binning.whole, fraction_high = binning.fraction_high;
  if (!SCALED) return offset;
  if (!WIDE) {
    const ulong narrow = (uint)offset;
    const ulong low = narrow * (uint)fraction_high;
    return narrow * whole + ((narrow * (fraction_high >> 32) + (low >> 32)) >> 32);
  }
  const ulong middle = offset * fraction_high;
  return offset * whole + mul_hi(offset, fraction_high) +
         (middle + mul_hi(offset, binning.fraction_low) < middle);
}

// One more bin takes the samples that are out of range, in place of a branch.
KILN_INLINE ulong bin_or_spare(Binning binning, ulong offset) {
  return offset < binning.range ? bin_of(binning, offset) : binning.bins;
}

// Each item sums the tables for `share` bins. Table t starts at t * stride.
kernel void histogram_store(KILN_PARAMS long bins, long share, global const uint* tables,
                            long stride, long table_count) {
  const long first = get_global_id(0) * share;
  for (long bin = first; bin < min(first + share, bins); ++bin) {
    ulong count = 0;
    for (uint t = 0; t < table_count; ++t) count += tables[t * stride + bin];
    store(bin, count);
  }
}
