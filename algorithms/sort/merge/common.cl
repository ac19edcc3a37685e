// The merge path: how many of a merge's first results come from its first input.
//
// Follows primitives/compiler.cl and sort/common.cl.
// Hook: bool less(Key, Key), or with BY_BITS the radix sort's radix_key. With BY_FLOATS too,
// that orders floats as themselves, and DESCENDING says which way.
// Constants: GROUP (a power of two), ITEMS (results for each work-item), SORTING: whether this
// is the merge sort rather than a merge, and SEGMENTED: whether it serves a segmented sort, which has
// kernels of its own.
//
// If `less` is no strict order, neighbouring splits may contradict each other, and following them
// would lose some elements and double others. Every step checks for that, and then leaves its
// elements in the order in which they came.

#define TILE (GROUP * ITEMS)

// A float's radix key costs several times as much as its comparison. Both put NaNs last.
#if BY_FLOATS && !defined(__FAST_RELAXED_MATH__)
KILN_INLINE bool less(float a, float b) { return !(DESCENDING ? a <= b : a >= b) & (a == a); }
#elif BY_BITS
#define less(a, b) (radix_key(a) < radix_key(b))
#endif

// The parts of two sorted runs that make one stretch of their merge.
typedef struct {
  long first, first_end;
  long second, second_end;
  long out;
} Stretch;

// A MergeIo says where the two runs come from and where results go. MERGE_PARAMS are what a kernel
// needs to make one, with `n`, the number of results, and `width`: see merge_around.
#if SORTING

// A merge sort goes back and forth between its arrays and their spares.
typedef struct {
  Pairs in, out;
} MergeIo;

#define MERGE_PARAMS ARRAY_PARAMS, uint from_spare, long width
#define MERGE_ARGS ARRAY_ARGS, from_spare, width

KILN_INLINE MergeIo io_between(Pairs in, Pairs out) {
  const MergeIo io = {in, out};
  return io;
}

KILN_INLINE MergeIo io_of(MERGE_PARAMS) {
  const Arrays arrays = arrays_of(ARRAY_ARGS);
  return io_between(side_of(arrays, from_spare), side_of(arrays, !from_spare));
}

KILN_INLINE Key first_key_at(KILN_PARAMS MergeIo io, long i) { return io.in.keys[i]; }
KILN_INLINE Key second_key_at(KILN_PARAMS MergeIo io, long i) { return io.in.keys[i]; }

KILN_INLINE void put(KILN_PARAMS MergeIo io, long position, bool second, long source, Key key) {
  io.out.keys[position] = key;
  if (VALUES) io.out.values[position] = io.in.values[source];
}

#else

// A merge needs nothing but its hooks:
//   Key load_first(long), Key load_second(long),
//   void emit(long position, bool second, long source, Key key), which needs `source` if VALUES.
typedef int MergeIo;

#define MERGE_PARAMS long n, long width
#define MERGE_ARGS n, width

KILN_INLINE MergeIo io_of(MERGE_PARAMS) { return 0; }

KILN_INLINE Key first_key_at(KILN_PARAMS MergeIo io, long i) { return load_first(i); }
KILN_INLINE Key second_key_at(KILN_PARAMS MergeIo io, long i) { return load_second(i); }

KILN_INLINE void put(KILN_PARAMS MergeIo io, long position, bool second, long source, Key key) {
  emit(position, second, source, key);
}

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
KILN_INLINE long split_of(KILN_PARAMS MergeIo io, Stretch s, long diagonal, int ways) {
  long low = max(diagonal - (s.second_end - s.second), 0L);
  long high = min(diagonal, s.first_end - s.first);
  while (low < high) {
    const long part = (ulong)(high - low) / ways + 1;
    int passed = 0;
    KILN_UNROLL for (int k = 1; k < ways; ++k) {
      const long probe = min(low + k * part, high) - 1;
      const Key first = first_key_at(KILN_ARGS io, s.first + probe);
      const Key second = second_key_at(KILN_ARGS io, s.second + diagonal - 1 - probe);
      passed += !less(second, first);
    }
    low = min(low + passed * part, high);
    high = min(low + part - 1, high);
  }
  return low;
}

// Whether no tile could have these splits at its start and its end.
KILN_INLINE bool contradict(long split, long next_split) {
  return (ulong)(next_split - split) > TILE;
}

// The kernel merge_split finds the split at the start of each tile, and checks it against that of
// the next tile. A contradiction is noted by storing `token`, which is new for each launch, so
// that nothing needs clearing. It takes the place of the first split, which is always zero.
KILN_INLINE void store_split(global long* splits, long token, long tile, long split,
                             bool contradicted) {
  if (tile != 0) splits[tile] = split;
  if (contradicted) splits[0] = token;
}

// The same for one tile, by an item that searches for both splits itself.
KILN_INLINE void split_tile(KILN_PARAMS MergeIo io, long tile, long width, long n, global long* splits,
                            long token) {
  const Stretch whole = merge_around(tile, width, n);
  const long length = length_of(whole);
  const long diagonal = tile * TILE - whole.out;
  const long split = split_of(KILN_ARGS io, whole, diagonal, 2);
  const bool contradicted =
      diagonal + TILE < length &&
      contradict(split, split_of(KILN_ARGS io, whole, diagonal + TILE, 2));
  store_split(splits, token, tile, split, contradicted);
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
