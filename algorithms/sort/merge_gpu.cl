// Merge and merge sort on a GPU: each group makes one tile of results in local memory.
//
// Follows merge_path.cl, and merge_alone.cl if there are WAYS.

typedef struct {
  Key keys[TILE + 1];                 // The last is read ahead, but never compared.
  ushort sources[VALUES ? TILE : 1];  // Where in the tile each key was at first.
  ushort splits[GROUP];
  uint contradicted;
} Shared;

// Merges keys[begin, middle) with keys[middle, end) in place. Every item of the group calls it,
// and makes the ITEMS results at its own place, which lies between `begin` and `end` or past all
// keys. `tracked` says whether `sources` is filled yet.
KILN_INLINE void merge_in_tile(KILN_PARAMS local Shared* s, int begin, int middle, int end,
                          bool tracked) {
  const int id = get_local_id(0);
  const int place = min(id * ITEMS, end);
  // The same search as split_of's, in halves. The item's results start at keys[first].
  int first = max(begin, place - (end - middle));
  for (int high = min(place, middle); first < high;) {
    const int probe = (first + high) >> 1;
    const bool ahead = less(s->keys[middle + place - 1 - probe], s->keys[probe]);
    high = ahead ? probe : high;
    first = ahead ? first : probe + 1;
  }
  int second = middle + place - first;
  const int own_split = first;

  Key keys[ITEMS];
  ushort sources[ITEMS];
  Key a = s->keys[first];
  Key b = s->keys[second];
  EACH_ITEM(k) {
    // Past the end, the first run's cursor runs on over keys that nobody stores.
    const bool from_second = second < end && (first >= middle || less(b, a));
    const int source = from_second ? second : first;
    keys[k] = from_second ? b : a;
    if (VALUES) sources[k] = tracked ? s->sources[source] : source;
    const Key next = s->keys[source + 1];
    if (from_second) {
      b = next;
      ++second;
    } else {
      a = next;
      ++first;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  s->splits[id] = own_split;
  EACH_ITEM(k) {
    s->keys[id * ITEMS + k] = keys[k];
    if (VALUES) s->sources[id * ITEMS + k] = sources[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (place + ITEMS < end && s->splits[id + 1] != first) atomic_or(&s->contradicted, 1);
}

KILN_INLINE void load_tile(RUN_PARAMS local Shared* s, Stretch part, int first_count, int count) {
  const int id = get_local_id(0);
  const long first = part.first + id;
  const long second = part.second - first_count + id;
  Key keys[ITEMS];
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
#if SORTING
      keys[k] = FIRST_KEY((k * GROUP + id < first_count ? first : second) + k * GROUP);
#else
      if (k * GROUP + id < first_count) {
        keys[k] = FIRST_KEY(first + k * GROUP);
      } else {
        keys[k] = SECOND_KEY(second + k * GROUP);
      }
#endif
    }
  }
  EACH_ITEM(k) {
    if (k * GROUP + id < count) s->keys[k * GROUP + id] = keys[k];
  }
}

KILN_INLINE void merge_tile(RUN_PARAMS local Shared* s, Stretch part) {
  const int id = get_local_id(0);
  const int first_count = part.first_end - part.first;
  const int count = length_of(part);

  if (id == 0) s->contradicted = 0;
  load_tile(RUN_ARGS s, part, first_count, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  merge_in_tile(KILN_ARGS s, 0, first_count, count, false);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (s->contradicted) {
    for (int i = id; i < count; i += GROUP) {
      s->keys[i] =
          i < first_count ? FIRST_KEY(part.first + i) : SECOND_KEY(part.second + i - first_count);
      if (VALUES) s->sources[i] = i;
    }
  }
#if SORTING && VALUES
  // All loads come before all stores, which the compiler must assume to overlap them.
  Item moved[ITEMS];
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
      const int source = s->sources[k * GROUP + id];
      const long from = source < first_count ? part.first : part.second - first_count;
      moved[k] = in.values[from + source];
    }
  }
#endif
  EACH_ITEM(k) {
    const int i = k * GROUP + id;
    if (i < count) {
#if SORTING
      (out.keys + part.out + id)[k * GROUP] = s->keys[i];
#if VALUES
      (out.values + part.out + id)[k * GROUP] = moved[k];
#endif
#else
      const int source = VALUES ? s->sources[i] : 0;
      const bool second = source >= first_count;
      EMIT(part.out + id + k * GROUP, second,
           (second ? part.second - first_count : part.first) + source, s->keys[i]);
#endif
    }
  }
}

// One group for each tile.
GROUP_KERNEL void merge_tiles(MERGE_PARAMS, const global long* splits, long token) {
  MERGE_SETUP;
  local Shared s;
  merge_tile(RUN_ARGS & s, stretch_of_tile(get_group_id(0), width, n, splits, token));
}

#if WAYS

// The same, with no merge_split before it.
GROUP_KERNEL void merge_alone(MERGE_PARAMS, global uint* done) {
  MERGE_SETUP;
  local Shared s;
  local Search search;
  bool lost;
  merge_tile(RUN_ARGS & s, find_stretch(RUN_ARGS & search, get_group_id(0), width, n, &lost));
  repair_if_lost(RUN_ARGS & search, width, n, lost, done);
}

#endif

#if SORTING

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
    UNROLL for (int k = 0; k + 1 < ITEMS; ++k) {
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
GROUP_KERNEL void sort_tiles(KILN_PARAMS ARRAY_PARAMS, uint to_spare) {
  const Pairs in = HOME;
  const Pairs out = either(to_spare, SPARE, HOME);
  local Shared s;
  const int id = get_local_id(0);
  const long base = get_group_id(0) * TILE;
  const int count = min(n - base, (long)TILE);
  const Stretch part = {base, base + count, 0, 0, base};
  if (id == 0) s.contradicted = 0;
  load_tile(RUN_ARGS & s, part, count, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (KILN_PTX && count == TILE) {  // A second instance, free of bounds checks.
    sort_own_keys(KILN_ARGS & s, TILE);
  } else {
    sort_own_keys(KILN_ARGS & s, count);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int items = 1; items * ITEMS < count; items *= 2) {
    const int begin = min((id & -(2 * items)) * ITEMS, count);
    const int middle = min(begin + items * ITEMS, count);
    merge_in_tile(KILN_ARGS & s, begin, middle, min(middle + items * ITEMS, count), true);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (s.contradicted) {
    for (int i = id; i < count; i += GROUP) {
      s.keys[i] = FIRST_KEY(base + i);
      if (VALUES) s.sources[i] = i;
    }
  }
#if VALUES
  Item moved[ITEMS];
  EACH_ITEM(k) {
    const int i = k * GROUP + id;
    if (i < count) moved[k] = in.values[base + s.sources[i]];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
      (out.keys + base + id)[k * GROUP] = s.keys[k * GROUP + id];
#if VALUES
      (out.values + base + id)[k * GROUP] = moved[k];
#endif
    }
  }
}

#endif
