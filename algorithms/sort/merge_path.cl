// The merge path: how many of a merge's first results come from its first input.
//
// Follows common.cl.
// Hook: bool less(Key, Key), or with BY_BITS the radix sort's radix_key.
// Constants: GROUP (a power of two), ITEMS (results for each work-item), SORTING, and
// SPLIT_GROUP, the largest group of merge_split.
//
// If `less` is no strict order, neighbouring splits may contradict each other, and following them
// would lose some elements and double others. Every step checks for that, and then leaves its
// elements in the order in which they came.

#define TILE (GROUP * ITEMS)

#if BY_BITS
#define less(a, b) (radix_key(a) < radix_key(b))
#endif

// The parts of two sorted runs that make one stretch of their merge.
typedef struct {
  long first, first_end;
  long second, second_end;
  long out;
} Stretch;

// Where the runs come from and where results go. A merge sort (SORTING) goes back and forth between
// its arrays and their spares. A merge goes through the hooks
//   Key load_first(long), Key load_second(long),
//   void emit(long position, bool second, long source, Key key), which needs `source` if VALUES.
#if SORTING
#define MERGE_PARAMS KILN_PARAMS ARRAY_PARAMS, uint from_spare, long width
#define MERGE_SETUP                                 \
  const Pairs in = either(from_spare, SPARE, HOME); \
  const Pairs out = either(from_spare, HOME, SPARE)
#define RUN_PARAMS KILN_PARAMS Pairs in, Pairs out,
#define RUN_ARGS KILN_ARGS in, out,
#define FIRST_KEY(i) in.keys[i]
#define SECOND_KEY(i) in.keys[i]
#define EMIT(position, second, source, key)               \
  do {                                                    \
    out.keys[position] = key;                             \
    if (VALUES) out.values[position] = in.values[source]; \
  } while (false)
#else
#define MERGE_PARAMS KILN_PARAMS long n, long width
#define MERGE_SETUP
#define RUN_PARAMS KILN_PARAMS
#define RUN_ARGS KILN_ARGS
#define FIRST_KEY(i) load_first(i)
#define SECOND_KEY(i) load_second(i)
#define EMIT(position, second, source, key) emit(position, second, source, key)
#endif

KILN_INLINE Stretch neighbouring_runs(long begin, long width, long n) {
  const long middle = min(begin + width, n);
  const Stretch runs = {begin, middle, middle, min(middle + width, n), begin};
  return runs;
}

// The whole merge that makes a tile of the `n` results. A sort merges neighbouring runs of `width`
// tiles, a power of two. A merge has one first run, of `width` keys.
KILN_INLINE Stretch merge_around(long tile, long width, long n) {
#if SORTING
  return neighbouring_runs((tile & -2 * width) * TILE, width * TILE, n);
#else
  const Stretch whole = {0, width, 0, n - width, 0};
  return whole;
#endif
}

KILN_INLINE long length_of(Stretch s) { return s.first_end - s.first + s.second_end - s.second; }

// How many of the first `diagonal` results of `s` come from its first run. Whatever `less` answers,
// it reads only within the runs and the result is a possible one. Each round waits for memory once,
// and cuts the range into `ways` parts.
KILN_INLINE long split_of(RUN_PARAMS Stretch s, long diagonal, int ways) {
  long low = max(diagonal - (s.second_end - s.second), 0L);
  long high = min(diagonal, s.first_end - s.first);
  while (low < high) {
    const long part = (ulong)(high - low) / ways + 1;
    int passed = 0;
    UNROLL for (int k = 1; k < ways; ++k) {
      const long probe = min(low + k * part, high) - 1;
      const Key first = FIRST_KEY(s.first + probe);
      const Key second = SECOND_KEY(s.second + diagonal - 1 - probe);
      passed += !less(second, first);
    }
    low = min(low + passed * part, high);
    high = min(low + part - 1, high);
  }
  return low;
}

// Finds the split at the start of each tile. Groups overlap by one tile, to check each split
// against the next. A contradiction is noted by storing `token`, which is new for each launch, so
// that nothing needs clearing. It takes the place of the first split, which is always zero.
kernel void merge_split(MERGE_PARAMS, global long* splits, long token, uint few) {
  MERGE_SETUP;
  local long found[SPLIT_GROUP + 1];
  const int stride = SPLIT_GROUP > 1 ? get_local_size(0) - 1 : 1;
  const int id = get_local_id(0);
  const long tile = get_group_id(0) * stride + id;
  const Stretch whole = merge_around(min(tile, (n - 1) / TILE), width, n);
  const long length = length_of(whole);
  const long diagonal = min(tile * TILE - whole.out, length);
  const long split = KILN_PTX && few ? split_of(RUN_ARGS whole, diagonal, 8)
                                     : split_of(RUN_ARGS whole, diagonal, 2);
  found[id] = split;
  if (SPLIT_GROUP == 1) found[1] = split_of(RUN_ARGS whole, min(diagonal + TILE, length), 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < stride && diagonal < length) {
    if (tile != 0) splits[tile] = split;
    if (diagonal + TILE < length && (ulong)(found[id + 1] - split) > TILE) splits[0] = token;
  }
}

// What makes the results of `s` from `begin` to `end`, given the splits there.
KILN_INLINE Stretch part_of(Stretch s, long begin, long end, long begin_split, long end_split) {
  const Stretch part = {s.first + begin_split, s.first + end_split, s.second + begin - begin_split,
                        s.second + end - end_split, s.out + begin};
  return part;
}

// What makes one tile of results. A lone tile needs no `splits`.
KILN_INLINE Stretch stretch_of_tile(long tile, long width, long n, const global long* splits,
                                    long token) {
  const Stretch s = merge_around(tile, width, n);
  const long first_length = s.first_end - s.first;
  const long begin = tile * TILE - s.out;
  const long end = min(begin + TILE, length_of(s));
  long begin_split = begin > 0 ? splits[tile] : 0;
  long end_split = end < length_of(s) ? splits[tile + 1] : first_length;
  if (n > TILE && splits[0] == token) {
    begin_split = min(begin, first_length);
    end_split = min(end, first_length);
  }
  return part_of(s, begin, end, begin_split, end_split);
}
