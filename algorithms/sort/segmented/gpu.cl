// The first step of a segmented sort on a GPU. Follows common.cl and merge/gpu_sort.cl.

// Notes where the segments from `first` to `last` lie among the `count` keys from `base` on. With
// none, those keys are one segment.
KILN_INLINE void mark_segments(KILN_PARAMS local Shared* s, long first, long last, long base, int count) {
  const int id = get_local_id(0);
  const int place = id * ITEMS;
  s->starts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (long segment = first + 1 + id; segment < last; segment += GROUP) {
    const int start = offset(segment) - base;
    if (start < count) atomic_or(&s->starts[start / ITEMS], 1u << start % ITEMS);
  }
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
  } else {
    const Piece piece = pieces[own - windows];
    base = piece.first + piece.tile * TILE;
    count = min(piece.length - piece.tile * TILE, (long)TILE);
    to_spare = is_in_spare(piece, 0);
  }
  mark_segments(KILN_ARGS &s, first, last, base, count);
  sort_tile(KILN_ARGS arrays_of(ARRAY_ARGS), &s, base, count, to_spare);
}
