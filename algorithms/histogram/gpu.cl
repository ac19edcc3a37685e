// Counting on a GPU: in local memory if there are at most LOCAL_BINS bins, else straight into the
// tables. Group g adds to table g % table_count.

kernel void histogram_clear(KILN_PARAMS global uint* tables, long count) {
  if (get_global_id(0) < count) tables[get_global_id(0)] = 0;
}

#if LOCAL_BINS
#define COUNT(sample) \
  if ((sample) < range) atomic_inc(&counts[(uint)BIN_OF(sample)])
#else
// An item holds back a streak of one bin, so that a popular bin does not queue every sample.
#define COUNT(sample)                                      \
  if ((sample) < range) {                                  \
    const ulong bin = BIN_OF(sample);                      \
    if (bin != streak_bin && streak != 0) {                \
      atomic_add(&table[streak_bin], streak);              \
      streak = 0;                                          \
    }                                                      \
    streak_bin = bin;                                      \
    ++streak;                                              \
  }
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void histogram_count(
    KILN_PARAMS long n, long bins, BINNING, global uint* tables, long stride, long table_count) {
  const uint item = get_local_id(0);
  global uint* table = tables + (uint)get_group_id(0) % (uint)table_count * stride;
#if LOCAL_BINS
  local uint counts[LOCAL_BINS];
  for (uint bin = item; bin < bins; bin += GROUP) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  ulong streak_bin = 0;
  uint streak = 0;
#endif

  const long tile = GROUP * ROWS * KILN_PACK;
  long first = get_group_id(0) * tile;
  for (; first + tile <= n; first += get_num_groups(0) * tile) {
    ulong samples[ROWS][KILN_PACK];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
      sample_pack(first + (row * GROUP + item) * KILN_PACK, samples[row]);
    }
#pragma unroll
    for (uint k = 0; k < ROWS * KILN_PACK; ++k) COUNT(samples[k / KILN_PACK][k % KILN_PACK]);
  }
  for (long i = first + item; i < n; i += GROUP) {
    const ulong last_sample = sample(i);
    COUNT(last_sample);
  }

#if LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = item; bin < bins; bin += GROUP) {
    if (counts[bin] != 0) atomic_add(&table[bin], counts[bin]);
  }
#else
  if (streak != 0) atomic_add(&table[streak_bin], streak);
#endif
}
