// What the kernels of the sorts and merges share.
//
// Types: Key, and Item for the value that travels with each key if VALUES is set.

#if KILN_PTX
// With a required group size, ptxas ignores a limit on registers.
#define GROUP_KERNEL kernel
#else
#define GROUP_KERNEL kernel KILN_GROUP(GROUP)
#endif

// Unrolling keeps an item's arrays in registers. Where barriers are emulated, it only makes the
// build slow.
#if KILN_PTX
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
#define EACH_ITEM(k) UNROLL for (int k = 0; k < ITEMS; ++k)

// Keys and their values.
typedef struct {
  global Key* keys;
  global Item* values;
} Pairs;

// The arrays to sort, and spares of the same size.
#define ARRAY_PARAMS                                                             \
  global Key *keys, long first_key, global Key *spare_keys, global Item *values, \
      long first_value, global Item *spare_values, long n
#define HOME pairs_of(keys + first_key, values + first_value)
#define SPARE pairs_of(spare_keys, spare_values)

KILN_INLINE Pairs pairs_of(global Key* keys, global Item* values) {
  const Pairs pairs = {keys, values};
  return pairs;
}

KILN_INLINE Pairs pairs_from(Pairs pairs, long first) {
  return pairs_of(pairs.keys + first, pairs.values + (VALUES ? first : 0));
}

KILN_INLINE Pairs either(bool first, Pairs a, Pairs b) {
  return pairs_of(first ? a.keys : b.keys, first ? a.values : b.values);
}

// Copies the pairs at first, first + step, ... below `end`.
KILN_INLINE void copy_pairs(Pairs from, Pairs to, long first, long step, long end) {
  for (long i = first; i < end; i += step) to.keys[i] = from.keys[i];
#if VALUES
  for (long i = first; i < end; i += step) to.values[i] = from.values[i];
#endif
}
