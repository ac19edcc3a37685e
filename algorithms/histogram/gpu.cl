// Counting on a GPU: in local memory if LOCAL_WORDS hold the bins, else straight into the tables.
// Group g adds to table g % table_count.

kernel void histogram_clear(KILN_PARAMS global uint* tables, long count) {
  if (get_global_id(0) < count) tables[get_global_id(0)] = 0;
}

#if LOCAL_WORDS

// An item's counters. Each slot has 2^copy_bits side by side, so that neighbouring items meet in no
// bank. A slot is a bin or, for BYTES, a value, which finds its bin only once, at the end.
typedef struct {
  local uint* counts;
  uint copy_bits;
} Counter;

KILN_INLINE void count_element(KILN_PARAMS Binning binning, Counter* counter, Element element) {
#if BYTES
  const uint slot = (uchar)element;
#else
  const uint slot = bin_or_spare(binning, sample(element));
#endif
  atomic_inc(&counter->counts[slot << counter->copy_bits]);
}

#else

// An item holds back a streak of one bin, so that a popular bin does not queue every sample.
typedef struct {
  global uint* table;
  ulong bin;
  uint streak;
} Counter;

KILN_INLINE void end_streak(Counter* counter) {
  if (counter->streak != 0) atomic_add(&counter->table[counter->bin], counter->streak);
  counter->streak = 0;
}

KILN_INLINE void count_element(KILN_PARAMS Binning binning, Counter* counter, Element element) {
  const ulong x = sample(element);
  if (x >= binning.range) return;
  const ulong bin = bin_of(binning, x);
  if (bin != counter->bin) end_streak(counter);
  counter->bin = bin;
  ++counter->streak;
}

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
    KILN_PARAMS long n, long bins, ulong range, ulong whole, ulong fraction_high,
    ulong fraction_low, global uint* tables, long table_count, uint copy_bits, uint stores) {
  const Binning binning = {bins, range, whole, fraction_high, fraction_low};
  const uint item = get_local_id(0);
  global uint* table = tables + (uint)get_group_id(0) % (uint)table_count * bins;
#if LOCAL_WORDS
  local uint counts[LOCAL_WORDS];
  const uint copies = 1 << copy_bits;
  const uint slots = BYTES ? 256 : bins;
  Counter counter = {counts + item % copies, copy_bits};
  for (uint k = item; k < slots << copy_bits; k += GROUP) counts[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  Counter counter = {table, 0, 0};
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
    for (uint k = 0; k < ROWS * KILN_PACK; ++k) {
      count_element(KILN_ARGS binning, &counter, elements[k / KILN_PACK][k % KILN_PACK]);
    }
  }
  for (long i = first + item; i < n; i += GROUP) count_element(KILN_ARGS binning, &counter, load(i));

#if LOCAL_WORDS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint slot = item; slot < slots; slot += GROUP) {
    uint count = 0;
    for (uint k = 0; k < copies; ++k) {
      count += counts[(slot << copy_bits) + ((slot + k) & (copies - 1))];
    }
    if (count == 0) continue;
#if BYTES
    const ulong x = sample((Element)slot);
    if (x < range) atomic_add(&table[bin_of(binning, x)], count);
#else
    atomic_add(&table[slot], count);
#endif
  }
#else
  end_streak(&counter);
#endif
#if ONE_LAUNCH
  local bool last[1];
  if (stores) store_if_last(KILN_ARGS bins, table, last);
#endif
}
