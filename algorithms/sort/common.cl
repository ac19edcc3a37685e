// What the kernels of the sorts and merges share.
//
// Types: Key, and Item for the value that travels with each key.
// Constants: VALUES (whether there are any), and on a GPU, ITEMS (the elements of each work-item).

// Unrolling keeps an item's arrays in registers.
#define EACH_ITEM(k) KILN_UNROLL for (int k = 0; k < ITEMS; ++k)

// Keys and their values.
typedef struct {
  global Key* keys;
  global Item* values;
} Pairs;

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

// The arrays to sort, and spares of the same size. Each pass goes from one side to the other.
typedef struct {
  Pairs home, spare;
} Arrays;

// How a kernel takes them, with their length.
#define ARRAY_PARAMS                                                             \
  global Key *keys, long first_key, global Key *spare_keys, global Item *values, \
      long first_value, global Item *spare_values, long n
#define ARRAY_ARGS keys, first_key, spare_keys, values, first_value, spare_values, n

KILN_INLINE Arrays arrays_of(ARRAY_PARAMS) {
  const Arrays arrays = {pairs_of(keys + first_key, values + first_value),
                         pairs_of(spare_keys, spare_values)};
  return arrays;
}

KILN_INLINE Pairs side_of(Arrays arrays, bool spare) {
  return either(spare, arrays.spare, arrays.home);
}

// Copies the pairs at first, first + step, ... below `end`.
KILN_INLINE void copy_pairs(Pairs from, Pairs to, long first, long step, long end) {
  for (long i = first; i < end; i += step) to.keys[i] = from.keys[i];
#if VALUES
  for (long i = first; i < end; i += step) to.values[i] = from.values[i];
#endif
}
