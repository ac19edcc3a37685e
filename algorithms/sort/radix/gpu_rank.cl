// The local memory of a tile of the GPU radix sort, and the counters from which its keys take their
// places in the tile's order by one digit. Each warp owns a part of the tile and a row of counters.
//
// Follows gpu_held.cl and the primitives of counters. Constants:
//   MOST_CONFLICTS  the lanes with one digit, on average, up to which places may be guessed

#define WARPS (GROUP / KILN_WARP)
// Whether a pass with ANY_TIES may guess places: see gpu_tile.cl.
#define GUESSES (PLAIN && MOST_CONFLICTS != 0)

typedef struct {
  Count offsets[RADIX];  // Added to a place in the ordered tile, gives the place in the output.
  uint totals[RADIX];
  uint sums[KILN_DIGIT_SUMS(RADIX)];
  uint contended;  // Whether some warp has many keys of one digit.
  uint misguessed;
  uint counters[WARPS][KILN_COUNTER_WORDS(RADIX)];
  union {
    Held held[TILE];
#if VALUES && !INDIRECT
    Item values[TILE];
#endif
  } tile;
} Shared;
typedef char SharedFits[sizeof(Shared) <= LOCAL_BYTES ? 1 : -1];

// Call before each tile, and follow with a barrier.
KILN_INLINE void clear_counters(local Shared* s) {
  const uint id = get_local_id(0);
  KILN_UNROLL for (uint k = 0; k < KILN_COUNTER_WORDS(RADIX) / KILN_WARP; ++k) {
    s->counters[id / KILN_WARP][k * KILN_WARP + id % KILN_WARP] = 0;
  }
  kiln_clear_digit_sums(s->sums, RADIX);
  if (id == 0) s->contended = s->misguessed = 0;
}

// Adds up the warps' counts of digit `d`. The item that owns the digit calls it.
KILN_INLINE uint total_counters(local Shared* s, uint d) {
  uint total = 0;
  uint most = 0;
  for (uint warp = 0; warp < WARPS; ++warp) {
    total += s->counters[warp][d];
    most = max(most, s->counters[warp][d]);
  }
  if (GUESSES && most > MOST_CONFLICTS * ITEMS) atomic_or(&s->contended, 1);
  s->totals[d] = total;
  s->offsets[d] = kiln_begin_digit_scan(s->sums, d, total);
  return total;
}

// A barrier later, turns those counts into the warps' first places in the ordered tile, and leaves
// the digit's first place, negated, in `offsets`.
KILN_INLINE void scan_counters(local Shared* s, uint d) {
  uint place = kiln_end_digit_scan(s->sums, RADIX, d, s->offsets[d], s->totals);
  s->offsets[d] = -(Count)place;
  for (uint warp = 0; warp < WARPS; ++warp) {
    const uint count = s->counters[warp][d];
    s->counters[warp][d] = place;
    place += count;
  }
}
