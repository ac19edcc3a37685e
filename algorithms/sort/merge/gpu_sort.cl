// The first step of the merge sort on a GPU: each group sorts one tile in local memory.
//
// Follows gpu.cl.

// Sorts the ITEMS keys at the calling item's place, by exchanging neighbours.
KILN_INLINE void sort_own_keys(KILN_PARAMS local Shared* s, int count) {
  const int place = get_local_id(0) * ITEMS;
#if SEGMENTED
  const uint starts = s->starts[get_local_id(0)];
#else
  const uint starts = 0;
#endif
  Key keys[ITEMS];
  ushort sources[ITEMS];
  EACH_ITEM(k) {
    keys[k] = s->keys[place + k];
    sources[k] = place + k;
  }
  EACH_ITEM(round) {
    KILN_UNROLL for (int k = 0; k + 1 < ITEMS; ++k) {
      if (k % 2 != round % 2) continue;
      const bool neighbours = (count == TILE || place + k + 1 < count) && !(starts >> (k + 1) & 1);
      if (neighbours && less(keys[k + 1], keys[k])) {
        const Key key = keys[k];
        keys[k] = keys[k + 1];
        keys[k + 1] = key;
        const ushort source = sources[k];
        sources[k] = sources[k + 1];
        sources[k + 1] = source;
      }
    }
  }
  EACH_ITEM(k) {
    s->keys[place + k] = keys[k];
    if (VALUES) s->sources[place + k] = sources[k];
  }
}

// Merges the items' sorted keys, among the first `count`, and ends with a barrier.
KILN_INLINE void merge_own_keys(KILN_PARAMS local Shared* s, int count) {
  const int id = get_local_id(0);
  for (int items = 1; items * ITEMS < count; items *= 2) {
    int begin = min((id & -(2 * items)) * ITEMS, count);
    const int middle = min(begin + items * ITEMS, count);
    int end = min(middle + items * ITEMS, count);
#if SEGMENTED
    // Only the segment in which the two runs meet is out of order.
    const int second = (id & -(2 * items)) + items;
    begin = max(begin, (int)s->lows[second]);
    end = begin == middle ? middle : min(end, (int)s->highs[second]);
#endif
    merge_in_tile(KILN_ARGS s, begin, middle, end, true);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Writes the sorted tile of the `count` keys from `base` on.
KILN_INLINE void store_tile(KILN_PARAMS MergeIo io, local Shared* s, long base, int count) {
  const int id = get_local_id(0);
  if (s->contradicted) {
    for (int i = id; i < count; i += GROUP) {
      s->keys[i] = first_key_at(KILN_ARGS io, base + i);
      if (VALUES) s->sources[i] = i;
    }
  }
#if VALUES
  Item moved[ITEMS];
  EACH_ITEM(k) {
    const int i = k * GROUP + id;
    if (i < count) moved[k] = io.in.values[base + s->sources[i]];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
      (io.out.keys + base + id)[k * GROUP] = s->keys[k * GROUP + id];
#if VALUES
      (io.out.values + base + id)[k * GROUP] = moved[k];
#endif
    }
  }
}

#if !SEGMENTED
// Leaves the tiles in the spare arrays if `to_spare`.
kernel KILN_LIMITED_GROUP(GROUP) void sort_tiles(KILN_PARAMS ARRAY_PARAMS, uint to_spare) {
  local Shared s;
  const Arrays arrays = arrays_of(ARRAY_ARGS);
  const MergeIo io = io_between(arrays.home, side_of(arrays, to_spare));
  const long base = get_group_id(0) * TILE;
  const int count = min(n - base, (long)TILE);
  const Stretch part = {base, base + count, 0, 0, base};
  if (get_local_id(0) == 0) s.contradicted = 0;
  load_tile(KILN_ARGS io, &s, part, count, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (KILN_REPEATS_CODE && count == TILE) {  // A second instance, free of bounds checks.
    sort_own_keys(KILN_ARGS &s, TILE);
  } else {
    sort_own_keys(KILN_ARGS &s, count);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  merge_own_keys(KILN_ARGS &s, count);
  store_tile(KILN_ARGS io, &s, base, count);
}
#endif
