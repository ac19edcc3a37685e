// The first step of a segmented sort on a GPU. Follows common.cl and merge/gpu_sort.cl.
// Constant: SHORT, at most 16. Where no segment of a window is longer, each is sorted by one item.

// Notes where the segments from `first` to `last` start among the `count` keys from `base` on.
KILN_INLINE void mark_segments(KILN_PARAMS local Shared* s, long first, long last, long base, int count) {
  int longest = 0;
  for (long segment = first + get_local_id(0); segment < last; segment += GROUP) {
    const int start = offset(segment) - base, end = offset(segment + 1) - base;
    if (end < count) atomic_or(&s->starts[(uint)end / ITEMS], 1u << (uint)end % ITEMS);
    longest = max(longest, end - start);
  }
  if (longest > SHORT) atomic_or(&s->merged, 1);
}

// Notes the ends of the segment that holds this item's first key. With no segments, that is the tile.
KILN_INLINE void find_own_segment(KILN_PARAMS local Shared* s, long first, long last, long base, int count) {
  const int id = get_local_id(0);
  const int place = id * ITEMS;
  int low = place < count ? 0 : count, high = count;
  while (place < count && last - first > 1) {
    const long middle = (first + last) / 2;
    const int start = offset(middle) - base;
    if (start <= place) {
      first = middle;
      low = start;
    } else {
      last = middle;
      high = start;
    }
  }
  s->lows[id] = low;
  s->highs[id] = high;
}

// Compares each pair of keys once, and so counts each key's rank, in four bits of its own. A count may
// borrow from its neighbour on the way, but ends within its bits.
KILN_INLINE void sort_short(KILN_PARAMS local Shared* s, int start, int length) {
  Key keys[SHORT];
  uint ranks[2] = {0x76543210, 0xfedcba98};
  KILN_UNROLL for (int j = 0; j < SHORT; ++j) {
    if (j >= length) break;
    keys[j] = s->keys[start + j];
    KILN_UNROLL for (int i = 0; i < j; ++i) {
      if (less(keys[j], keys[i])) {
        ranks[i / 8] += 1u << i % 8 * 4;
        ranks[j / 8] -= 1u << j % 8 * 4;
      }
    }
  }
  uint taken = 0;
  KILN_UNROLL for (int k = 0; k < SHORT; ++k) {
    if (k >= length) break;
    const uint rank = ranks[k / 8] >> k % 8 * 4 & 15;
    s->keys[start + rank] = keys[k];
    if (VALUES) s->sources[start + rank] = start + k;
    taken |= 1u << rank;
  }
  if (!BY_BITS && taken != (1u << length) - 1) atomic_or(&s->contradicted, 1);
}

// One group for each window, and then one for each piece. Only the last segment of a window can have
// more than `longest` keys, and it is then left alone.
kernel KILN_LIMITED_GROUP(GROUP) void sort_windows(KILN_PARAMS ARRAY_PARAMS, global const long* firsts,
                                                   long windows, long longest, global const Piece* pieces) {
  local Shared s;
  const long own = get_group_id(0);
  long first = 0, last = 0, base = 0;
  int count = 0;
  bool to_spare = false;
  if (own < windows) {
    first = firsts[own];
    last = firsts[own + 1];
    if (first < last && offset(last) - offset(last - 1) > longest) --last;
    base = offset(first);
    count = offset(last) - base;
    if (count < 2) return;
  } else {
    const Piece piece = pieces[own - windows];
    base = piece.first + piece.tile * TILE;
    count = min(piece.length - piece.tile * TILE, (long)TILE);
    to_spare = is_in_spare(piece, 0);
  }
  const Arrays arrays = arrays_of(ARRAY_ARGS);
  const MergeIo io = io_between(arrays.home, side_of(arrays, to_spare));
  const Stretch part = {base, base + count, 0, 0, base};
  s.starts[get_local_id(0)] = 0;
  if (get_local_id(0) == 0) {
    s.contradicted = 0;
    s.merged = own >= windows;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  load_tile(KILN_ARGS io, &s, part, count, count);
  mark_segments(KILN_ARGS &s, first, last, base, count);
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool merged = s.merged;
  if (merged) {
    find_own_segment(KILN_ARGS &s, first, last, base, count);
    sort_own_keys(KILN_ARGS &s, count);
  } else {
    for (long segment = first + get_local_id(0); segment < last; segment += GROUP) {
      sort_short(KILN_ARGS &s, offset(segment) - base, offset(segment + 1) - offset(segment));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  merge_own_keys(KILN_ARGS &s, merged ? count : 0);
  store_tile(KILN_ARGS io, &s, base, count);
}
