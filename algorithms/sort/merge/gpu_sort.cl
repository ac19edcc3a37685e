// The first step of the merge sort on a GPU: each group sorts one tile in local memory.
//
// Follows gpu.cl.

// Sorts the ITEMS keys at the calling item's place, by exchanging neighbours.
KILN_INLINE void sort_own_keys(KILN_PARAMS local Shared* s, int count) {
  const int place = get_local_id(0) * ITEMS;
  Key keys[ITEMS];
  ushort sources[ITEMS];
  EACH_ITEM(k) {
    keys[k] = s->keys[place + k];
    sources[k] = place + k;
  }
  EACH_ITEM(round) {
    KILN_UNROLL for (int k = 0; k + 1 < ITEMS; ++k) {
      if (k % 2 != round % 2) continue;
      if ((count == TILE || place + k + 1 < count) && less(keys[k + 1], keys[k])) {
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

// Sorts each tile, and leaves it in the spare arrays if `to_spare`.
kernel KILN_LIMITED_GROUP(GROUP) void sort_tiles(KILN_PARAMS ARRAY_PARAMS, uint to_spare) {
  const Arrays arrays = arrays_of(ARRAY_ARGS);
  const MergeIo io = io_between(arrays.home, side_of(arrays, to_spare));
  local Shared s;
  const int id = get_local_id(0);
  const long base = get_group_id(0) * TILE;
  const int count = min(n - base, (long)TILE);
  const Stretch part = {base, base + count, 0, 0, base};
  if (id == 0) s.contradicted = 0;
  load_tile(KILN_ARGS io, &s, part, count, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (KILN_REPEATS_CODE && count == TILE) {  // A second instance, free of bounds checks.
    sort_own_keys(KILN_ARGS &s, TILE);
  } else {
    sort_own_keys(KILN_ARGS &s, count);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int items = 1; items * ITEMS < count; items *= 2) {
    const int begin = min((id & -(2 * items)) * ITEMS, count);
    const int middle = min(begin + items * ITEMS, count);
    merge_in_tile(KILN_ARGS &s, begin, middle, min(middle + items * ITEMS, count), true);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (s.contradicted) {
    for (int i = id; i < count; i += GROUP) {
      s.keys[i] = first_key_at(KILN_ARGS io, base + i);
      if (VALUES) s.sources[i] = i;
    }
  }
#if VALUES
  Item moved[ITEMS];
  EACH_ITEM(k) {
    const int i = k * GROUP + id;
    if (i < count) moved[k] = io.in.values[base + s.sources[i]];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
      (io.out.keys + base + id)[k * GROUP] = s.keys[k * GROUP + id];
#if VALUES
      (io.out.values + base + id)[k * GROUP] = moved[k];
#endif
    }
  }
}
