// Reduces short and uneven segments in tiles of equal work. Follows common.cl.
//
// The values and the ends of the segments are merged into one path, on which value i of segment s
// has the place i + s, and the path is cut into tiles. A group scans its values in local memory, and
// stores the segments that lie within its tile. One that ends there but began earlier is joined from
// the `heads` and `tails` of the tiles by a last launch. Constants: ITEMS, which is odd, and WAYS.

#define TILE (GROUP * ITEMS)

// ended[t] is the number of segments that end before tile t. Each round of the search waits for
// memory once, and cuts the range into WAYS parts.
kernel void find_tiles(KILN_PARAMS long n, long segments, long tiles, global long* ended) {
  const long tile = get_global_id(0);
  long low = 0;
  for (long high = segments; low < high;) {
    const long part = (ulong)(high - low) / WAYS + 1;
    int passed = 0;
    KILN_UNROLL for (int k = 1; k < WAYS; ++k) {
      const long probe = min(low + k * part, high) - 1;
      passed += bounded_offset(KILN_ARGS probe + 1, n) + probe < tile * TILE;
    }
    low = min(low + passed * part, high);
    high = min(low + part - 1, high);
  }
  if (tile <= tiles) ended[tile] = low;
}

// The first value at or after the start of a tile that belongs to a segment, or their end.
KILN_INLINE long first_value(KILN_PARAMS long n, long segments, long tile, long ended) {
  return min(max(tile * TILE - ended, bounded_offset(KILN_ARGS 0, n)),
             bounded_offset(KILN_ARGS segments, n));
}

typedef struct {
  Acc values[TILE];     // Scanned within each item's ITEMS.
  Acc carries[GROUP];   // What comes before an item's first value in its segment.
  uint starts[GROUP];   // Bit k says whether a segment starts at the item's value k.
} Scanned;

// The total of the tile's values of one segment, up to `end`.
KILN_INLINE Acc total_up_to(KILN_PARAMS local const Scanned* tile, int end) {
  const int owner = (end - 1) / ITEMS;
  const Acc own = tile->values[end - 1];
  const bool goes_on = owner != 0 && (tile->starts[owner] << (31 - (end - 1) % ITEMS)) == 0;
  return goes_on ? combine(tile->carries[owner], own) : own;
}

// Where segment `s` begins and ends among the `count` values from `first` on. It begins at -1 if it
// does so earlier.
KILN_INLINE int2 bounds_of(KILN_PARAMS long n, long s, long first, int count) {
  return (int2)(clamp(bounded_offset(KILN_ARGS s, n) - first, -1L, (long)count),
                clamp(bounded_offset(KILN_ARGS s + 1, n) - first, 0L, (long)count));
}

kernel KILN_GROUP(GROUP) void reduce_tiles(KILN_PARAMS long n, long segments,
                                           global const long* ended, global Acc* heads,
                                           global Acc* tails) {
  local Scanned tile;
  local Flagged scratch[KILN_GROUP_SCRATCH];
  const int rank = kiln_rank();
  const long t = get_group_id(0);
  const long first_segment = ended[t], last_segment = ended[t + 1];
  const long first = first_value(KILN_ARGS n, segments, t, first_segment);
  const long last = first_value(KILN_ARGS n, segments, t + 1, last_segment);
  const int count = clamp(last - first, 0L, (long)TILE);

  // Each wait for memory holds up the whole group, so an item's first segment is read early.
  const long own_segment = first_segment + rank;
  int2 own_bounds = 0;
  if (own_segment < last_segment) own_bounds = bounds_of(KILN_ARGS n, own_segment, first, count);
  tile.starts[rank] = 0;
  // Loads that need no test are all under way at once. The surplus belongs to the next tile.
  if (first + TILE <= bounded_offset(KILN_ARGS segments, n)) {
    Acc loaded[ITEMS];
    KILN_UNROLL for (int k = 0; k < ITEMS; ++k) loaded[k] = load(first + rank + k * GROUP);
    KILN_UNROLL for (int k = 0; k < ITEMS; ++k) tile.values[k * GROUP + rank] = loaded[k];
  } else {
#pragma unroll 1
    for (int k = rank; k < count; k += GROUP) tile.values[k] = load(first + k);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (long s = own_segment; s < last_segment; s += GROUP) {
    const uint end = s == own_segment ? own_bounds.y : bounds_of(KILN_ARGS n, s, first, count).y;
    if (end < count) atomic_or(&tile.starts[end / ITEMS], 1u << end % ITEMS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Flagged own = KILN_ZERO(Flagged), all = KILN_ZERO(Flagged);
  const uint starts = tile.starts[rank];
  KILN_UNROLL for (int k = 0; k < ITEMS; ++k) {
    if (rank * ITEMS + k < count) {
      const Acc value = tile.values[rank * ITEMS + k];
      own.value = k == 0 || (starts >> k & 1) ? value : combine(own.value, value);
      tile.values[rank * ITEMS + k] = own.value;
    }
  }
  own.starts = starts != 0;
  const uint valid = max((count + ITEMS - 1) / ITEMS, 1);
  tile.carries[rank] = kiln_group_scan_flagged(KILN_ARGS own, valid, &all, scratch).value;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (rank == 0) tails[t] = all.value;
  for (long s = own_segment; s < last_segment; s += GROUP) {
    const int2 bounds = s == own_segment ? own_bounds : bounds_of(KILN_ARGS n, s, first, count);
    const int begin = bounds.x, end = bounds.y;
    const bool any = end > max(begin, 0);
    const Acc total = any ? total_up_to(KILN_ARGS &tile, end) : initial();
    if (begin < 0) {
      heads[t] = total;
    } else {
      store(s, any ? combine(initial(), total) : total);
    }
  }
}

// Stores the first segment that ends in tile `t`, given the total of the tiles before.
KILN_INLINE void finish_segment(KILN_PARAMS long n, long segments, long t, long s, Acc total,
                                global const Acc* heads) {
  const bool has_head = bounded_offset(KILN_ARGS s + 1, n) > first_value(KILN_ARGS n, segments, t, s);
  store(s, has_head ? combine(total, heads[t]) : total);
}

// The tile in which segment `s` begins.
KILN_INLINE long tile_of_start(KILN_PARAMS long n, long s) {
  return (bounded_offset(KILN_ARGS s, n) + s) / TILE;
}

// One item for each tile. A segment of many tiles takes the whole group.
kernel KILN_GROUP(GROUP) void join_tiles(KILN_PARAMS long n, long segments, long tiles,
                                         global const long* ended, global const Acc* heads,
                                         global const Acc* tails) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  local uint long_ones[GROUP];
  local uint long_count;
  if (kiln_rank() == 0) long_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const long start = get_group_id(0) * GROUP;
  const long own = min(start + kiln_rank(), tiles - 1);
  const long s = ended[own];
  if (start + kiln_rank() < tiles && s < ended[own + 1] &&
      bounded_offset(KILN_ARGS s, n) < first_value(KILN_ARGS n, segments, own, s)) {
    const long from = tile_of_start(KILN_ARGS n, s);
    if (own - from > STRETCH) {
      long_ones[atomic_inc(&long_count)] = kiln_rank();
    } else {
      finish_segment(KILN_ARGS n, segments, own, s, fold(KILN_ARGS initial(), true, tails, from, own), heads);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < long_count; ++k) {
    const long t = start + long_ones[k];
    const long from = tile_of_start(KILN_ARGS n, ended[t]);
    const Acc total = fold_together(KILN_ARGS initial(), true, tails, from, t, scratch);
    if (kiln_rank() == 0) finish_segment(KILN_ARGS n, segments, t, ended[t], total, heads);
  }
}
