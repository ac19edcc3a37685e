// Counting on a GPU: in local memory if LOCAL_WORDS hold the bins, else straight into the tables.
// Group g adds to table g % table_count.

kernel void histogram_clear(KILN_PARAMS global uint* tables, long count) {
  if (get_global_id(0) < count) tables[get_global_id(0)] = 0;
}

// Each slot has 2^copy_bits counters side by side, so that neighbouring items meet in no bank.
#if BYTES
// A slot is a value, and finds its bin only once, at the end.
#define SLOTS 256
#define COUNT(element) atomic_inc(&own_counts[(uint)(uchar)(element) << copy_bits])
#elif LOCAL_WORDS
// A slot is a bin. One more takes the samples that are out of range, in place of a branch.
#define SLOTS (uint)bins
#define COUNT(element) \
  do { \
    const ulong x = sample(element); \
    atomic_inc(&own_counts[(uint)(x < range ? BIN_OF(x) : bins) << copy_bits]); \
  } while (0)
#else
// An item holds back a streak of one bin, so that a popular bin does not queue every sample.
#define COUNT(element) \
  do { \
    const ulong x = sample(element); \
    if (x >= range) break; \
    if (BIN_OF(x) != streak_bin && streak != 0) { \
      atomic_add(&table[streak_bin], streak); \
      streak = 0; \
    } \
    streak_bin = BIN_OF(x); \
    ++streak; \
  } while (0)
#endif

// The group that finishes last stores the counts, and leaves the table zero for the next launch.
// The word after the table counts the groups that have finished.
KILN_INLINE void store_if_last(KILN_PARAMS long bins, global uint* table, local bool* last) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *last = kiln_finishes_last(&table[bins]);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!*last) return;
  for (uint bin = get_local_id(0); bin < bins; bin += GROUP) {
    const uint count = atomic_xchg(&table[bin], 0);
    store(bin, count);
  }
}

kernel KILN_GROUP(GROUP) void histogram_count(
    KILN_PARAMS long n, long bins, BINNING, global uint* tables, long table_count, uint copy_bits,
    uint stores) {
  const uint item = get_local_id(0);
  global uint* table = tables + (uint)get_group_id(0) % (uint)table_count * bins;
#if LOCAL_WORDS
  local uint counts[LOCAL_WORDS];
  const uint copies = 1 << copy_bits;
  local uint* own_counts = counts + item % copies;
  for (uint k = item; k < SLOTS << copy_bits; k += GROUP) counts[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  ulong streak_bin = 0;
  uint streak = 0;
#endif

  const long tile = GROUP * ROWS * KILN_PACK;
  long first = get_group_id(0) * tile;
  for (; first + tile <= n; first += get_num_groups(0) * tile) {
    Element elements[ROWS][KILN_PACK];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
      load_pack(first + (row * GROUP + item) * KILN_PACK, elements[row]);
    }
#pragma unroll
    for (uint k = 0; k < ROWS * KILN_PACK; ++k) COUNT(elements[k / KILN_PACK][k % KILN_PACK]);
  }
  for (long i = first + item; i < n; i += GROUP) COUNT(load(i));

#if LOCAL_WORDS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint slot = item; slot < SLOTS; slot += GROUP) {
    uint count = 0;
    for (uint k = 0; k < copies; ++k) count += counts[(slot << copy_bits) + ((slot + k) & (copies - 1))];
    if (count == 0) continue;
#if BYTES
    const ulong x = sample((Element)slot);
    if (x < range) atomic_add(&table[BIN_OF(x)], count);
#else
    atomic_add(&table[slot], count);
#endif
  }
#else
  if (streak != 0) atomic_add(&table[streak_bin], streak);
#endif
#if ONE_LAUNCH
  local bool last[1];
  if (stores) store_if_last(KILN_ARGS bins, table, last);
#endif
}
