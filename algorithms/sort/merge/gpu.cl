// Merges on a GPU: each group makes one tile of results in local memory.
//
// Follows merge/common.cl. Constants:
//   SPLIT_GROUP   the largest group of merge_split
//   FEW_WAYS      the parts into which each round of its search cuts the range, if tiles are few
//   LOCAL_BYTES   the local memory that the planner allows for a tile

typedef struct {
  Key keys[TILE + 1];                 // The last is read ahead, but never compared.
  ushort sources[VALUES ? TILE : 1];  // Where in the tile each key was at first.
  ushort splits[GROUP];
  uint contradicted;
#if SEGMENTED
  uint merged;                       // Whether some segment is too long for one item.
  uint starts[GROUP];                // Bit k says whether a segment starts at an item's key k.
  ushort lows[GROUP], highs[GROUP];  // The ends of the segment that holds its first key.
#endif
} Shared;
typedef char SharedFits[sizeof(Shared) <= LOCAL_BYTES ? 1 : -1];

// Merges keys[begin, middle) with keys[middle, end) in place. Every item of the group calls it,
// and makes the ITEMS results at its own place, which lies between `begin` and `end` or past all
// keys; if SEGMENTED, it makes those of them that do. `tracked` says whether `sources` is filled yet.
KILN_INLINE void merge_in_tile(KILN_PARAMS local Shared* s, int begin, int middle, int end,
                          bool tracked) {
  const int id = get_local_id(0);
  const int place = SEGMENTED ? clamp(id * ITEMS, begin, end) : min(id * ITEMS, end);
  const int made = SEGMENTED ? clamp(id * ITEMS + ITEMS, begin, end) - place : ITEMS;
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
    if (k == made) break;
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
    if (k == made) break;
    const int to = (SEGMENTED ? place : id * ITEMS) + k;
    s->keys[to] = keys[k];
    if (VALUES) s->sources[to] = sources[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int next_place = (SEGMENTED ? id * ITEMS : place) + ITEMS;
  if (next_place < end && s->splits[id + 1] != first) atomic_or(&s->contradicted, 1);
}

KILN_INLINE void load_tile(KILN_PARAMS MergeIo io, local Shared* s, Stretch part, int first_count, int count) {
  const int id = get_local_id(0);
  const long first = part.first + id;
  const long second = part.second - first_count + id;
  Key keys[ITEMS];
  EACH_ITEM(k) {
    if (k * GROUP + id < count) {
#if SORTING
      keys[k] = first_key_at(KILN_ARGS io, (k * GROUP + id < first_count ? first : second) + k * GROUP);
#else
      if (k * GROUP + id < first_count) {
        keys[k] = first_key_at(KILN_ARGS io, first + k * GROUP);
      } else {
        keys[k] = second_key_at(KILN_ARGS io, second + k * GROUP);
      }
#endif
    }
  }
  EACH_ITEM(k) {
    if (k * GROUP + id < count) s->keys[k * GROUP + id] = keys[k];
  }
}

KILN_INLINE void merge_tile(KILN_PARAMS MergeIo io, local Shared* s, Stretch part) {
  const int id = get_local_id(0);
  const int first_count = part.first_end - part.first;
  const int count = length_of(part);

  if (id == 0) s->contradicted = 0;
  load_tile(KILN_ARGS io, s, part, first_count, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  merge_in_tile(KILN_ARGS s, 0, first_count, count, false);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (s->contradicted) {
    for (int i = id; i < count; i += GROUP) {
      s->keys[i] =
          i < first_count ? first_key_at(KILN_ARGS io, part.first + i) : second_key_at(KILN_ARGS io, part.second + i - first_count);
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
      moved[k] = io.in.values[from + source];
    }
  }
#endif
  EACH_ITEM(k) {
    const int i = k * GROUP + id;
    if (i < count) {
#if SORTING
      (io.out.keys + part.out + id)[k * GROUP] = s->keys[i];
#if VALUES
      (io.out.values + part.out + id)[k * GROUP] = moved[k];
#endif
#else
      const int source = VALUES ? s->sources[i] : 0;
      const bool second = source >= first_count;
      put(KILN_ARGS io, part.out + id + k * GROUP, second,
           (second ? part.second - first_count : part.first) + source, s->keys[i]);
#endif
    }
  }
}

#if !SEGMENTED

// One work-item for each tile. Groups overlap by one tile, so that each item can check its split
// against its neighbour's. On a device whose groups have one item, it searches for both itself.
kernel void merge_split(KILN_PARAMS MERGE_PARAMS, global long* splits, long token, uint few) {
  const MergeIo io = io_of(MERGE_ARGS);
  local long found[SPLIT_GROUP + 1];
  const int stride = SPLIT_GROUP > 1 ? get_local_size(0) - 1 : 1;
  const int id = get_local_id(0);
  const long tile = get_group_id(0) * stride + id;
  const Stretch whole = merge_around(min(tile, (n - 1) / TILE), width, n);
  const long length = length_of(whole);
  const long diagonal = min(tile * TILE - whole.out, length);
  const long split = FEW_WAYS > 2 && few ? split_of(KILN_ARGS io, whole, diagonal, FEW_WAYS)
                                         : split_of(KILN_ARGS io, whole, diagonal, 2);
  found[id] = split;
  if (SPLIT_GROUP == 1) found[1] = split_of(KILN_ARGS io, whole, min(diagonal + TILE, length), 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < stride && diagonal < length) {
    store_split(splits, token, tile, split,
                diagonal + TILE < length && contradict(split, found[id + 1]));
  }
}

// One group for each tile.
kernel KILN_LIMITED_GROUP(GROUP) void merge_tiles(KILN_PARAMS MERGE_PARAMS, const global long* splits, long token) {
  const MergeIo io = io_of(MERGE_ARGS);
  local Shared s;
  merge_tile(KILN_ARGS io, &s, stretch_of_tile(get_group_id(0), width, n, splits, token));
}

#endif
