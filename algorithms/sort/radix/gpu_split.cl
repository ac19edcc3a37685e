// Orders a tile of the GPU radix sort by one digit and writes it out, on any device: it needs no
// atomics and no warps, and its barriers do not grow with the keys.
//
// The tile is split twice, by each half of the digit. An item takes ITEMS neighbouring keys and
// counts them in 16 counters of its own, and one scan of the group turns the counts into places.
// Arrays are indexed by constants from an item's own place, which keeps addresses out of registers.
//
// Follows gpu_held.cl, and the collectives that add words. ITEMS is best odd. With STAGED, keys
// and values that are ordered by their positions pass through local memory.

#define HALVES 16
// A word holds the counters of two halves, h and h + COUNTER_ROWS.
#define COUNTER_ROWS 8

typedef struct {
  // Where each digit's keys start. Later, what is added to a place in the ordered tile for that.
  Count offsets[RADIX];
  uint scratch[KILN_GROUP_SCRATCH];
  union {
    Held held[TILE];
    ushort counters[COUNTER_ROWS * GROUP * 2];  // A row has a word of each item.
    uint4 raked[GROUP][2];  // As the items share them out for the scan.
#if STAGED
    Key keys[TILE];
    Item values[TILE];
#endif
  } tile;
} Shared;
typedef char SharedFits[sizeof(Shared) <= LOCAL_BYTES ? 1 : -1];

// The four bits of the pass's digit from `shift` on.
KILN_INLINE uint held_half(KILN_PARAMS Held held, uint pass, uint shift) {
#if INDIRECT
  return held >> (16 + shift) & (HALVES - 1);
#else
  return (uint)(radix_key(held) >> (8 * pass + shift)) & (HALVES - 1);
#endif
}

// Whether an item has a key number `k`, where they lie GROUP apart.
KILN_INLINE bool has_key(int k, uint valid) { return present(k * GROUP + get_local_id(0), valid); }

KILN_INLINE uint4 sums_before(uint first, uint4 words) {
  const uint third = first + words.x + words.y;
  return (uint4)(first, first + words.x, third, third + words.z);
}

// Replaces each counter by the sum of those before it: of all lesser halves, and of lesser ranks.
KILN_INLINE void scan_counters(KILN_PARAMS local Shared* s) {
  local uint4* const own = s->tile.raked[kiln_rank()];
  const uint4 left = own[0], right = own[1];
  const uint left_sum = left.x + left.y + left.z + left.w;
  const uint sum = left_sum + right.x + right.y + right.z + right.w;
  uint total = 0;
  uint before = kiln_group_scan_words(KILN_ARGS sum, GROUP, &total, s->scratch);
  before = (kiln_rank() == 0 ? 0 : before) + (total << 16);
  own[0] = sums_before(before, left);
  own[1] = sums_before(before + left_sum, right);
}

// This item's counter of a key's half.
KILN_INLINE local ushort* counter_of(local Shared* s, uint bits) {
  return s->tile.counters + 2 * kiln_rank() + (bits % COUNTER_ROWS * 2 * GROUP + bits / COUNTER_ROWS);
}

// Orders the tile by one half of the digit. Barriers come before and after. Positions past the end
// count as the last half, so that they stay there.
KILN_INLINE void split_tile(KILN_PARAMS local Shared* s, uint valid, uint pass, uint shift) {
  const int rank = kiln_rank();
  const int count = valid == TILE ? ITEMS : (int)valid - rank * ITEMS;
  Held held[ITEMS];
  EACH_ITEM(k) held[k] = (s->tile.held + rank * ITEMS)[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  KILN_UNROLL for (int row = 0; row < COUNTER_ROWS; ++row) {
    local ushort* const pair = s->tile.counters + 2 * rank + row * 2 * GROUP;
    pair[0] = pair[1] = 0;
  }
#define OWN_COUNTER(k) \
  counter_of(s, k < count ? held_half(KILN_ARGS held[k], pass, shift) : HALVES - 1)
  uint places[ITEMS];
  EACH_ITEM(k) places[k] = (*OWN_COUNTER(k))++;
  barrier(CLK_LOCAL_MEM_FENCE);
  scan_counters(KILN_ARGS s);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) places[k] += *OWN_COUNTER(k);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) s->tile.held[places[k]] = held[k];
}

// Reads this item's places of the ordered tile into `held`, and finds where each digit's keys go.
KILN_INLINE void find_offsets(KILN_PARAMS local Shared* s, uint valid, uint pass, Held* held) {
  const int id = get_local_id(0);
  local const Held* const own = s->tile.held + id;
  EACH_ITEM(k) {
    if (!has_key(k, valid)) continue;
    held[k] = own[k * GROUP];
    const uint digit = held_digit(KILN_ARGS held[k], pass);
    const uint previous = held_digit(KILN_ARGS own[k != 0 ? k * GROUP - 1 : -(id != 0)], pass);
    if (digit != previous) s->offsets[digit] -= id + k * GROUP;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Writes `element`, an expression in k, for each key that this item holds of the ordered tile.
#define WRITE_EACH(to, element)                                                          \
  EACH_ITEM(k) {                                                                         \
    if (!has_key(k, valid)) continue;                                                    \
    const Count first = s->offsets[held_digit(KILN_ARGS held[k], pass)] + (Count)id;     \
    (to)[(Count)(first + k * GROUP)] = element;                                          \
  }

#define WRITE_STAGED(part)                                                               \
  EACH_ITEM(k) {                                                                         \
    if (has_key(k, valid)) (s->tile.part + id)[k * GROUP] = own.part[k * GROUP];         \
  }                                                                                      \
  barrier(CLK_LOCAL_MEM_FENCE);                                                          \
  WRITE_EACH(out.part, s->tile.part[held_position(held[k])])                             \
  barrier(CLK_LOCAL_MEM_FENCE)

// Moves the `valid` keys of the tile at `in` to their places in `out`, once `s->offsets` is set.
KILN_INLINE void move_tile(KILN_PARAMS local Shared* s, Pairs in, Pairs out, uint valid, uint pass) {
  const int id = get_local_id(0);
  const Pairs own = pairs_from(in, id);
  EACH_ITEM(k) {
    if (!has_key(k, valid)) continue;
    (s->tile.held + id)[k * GROUP] = hold(KILN_ARGS own.keys + k * GROUP, id + k * GROUP, pass);
  }
#pragma unroll 1
  for (uint shift = 0; shift < 8; shift += 4) {
    barrier(CLK_LOCAL_MEM_FENCE);
    split_tile(KILN_ARGS s, valid, pass, shift);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Held held[ITEMS];
  find_offsets(KILN_ARGS s, valid, pass, held);
#if STAGED
  WRITE_STAGED(keys);
#if VALUES
  WRITE_STAGED(values);
#endif
#elif INDIRECT
  WRITE_EACH(out.keys, in.keys[held_position(held[k])])
#if VALUES
  WRITE_EACH(out.values, in.values[held_position(held[k])])
#endif
#else
  WRITE_EACH(out.keys, held[k])
#endif
}
