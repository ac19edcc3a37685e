// Gives each key of a tile its place in the tile's order by one digit.
//
// Follows radix_plan.cl. Constants:
//   ITEMS     keys for each work-item
//   INDIRECT  whether local memory holds only digits and positions, for large keys or values

// A team owns a run of the tile and a row of counters. With PTX it is a warp.
#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)
#define TILE (GROUP * ITEMS)

#if INDIRECT
typedef uint Held;
#define HOLD(key, position, pass) (DIGIT(radix_key(key), pass) << 16 | (position))
#define HELD_DIGIT(held, pass) ((held) >> 16)
#else
typedef Key Held;
#define HOLD(key, position, pass) (key)
#define HELD_DIGIT(held, pass) DIGIT(radix_key(held), pass)
#endif

typedef struct {
  Count offsets[RADIX];  // Added to a place in the ordered tile, gives the place in the output.
  uint totals[RADIX];
  uint sums[16];
  uint crowded;  // Whether some team has many keys of one digit.
  uint misguessed;
  uint counts[TEAMS][RADIX];
#if !KILN_PTX
  uint peers[TEAMS][RADIX];
#endif
  union {
    Held held[TILE];
#if VALUES && !INDIRECT
    Item values[TILE];
#endif
  } tile;
} Shared;

// Call before each tile, and follow with a barrier.
KILN_INLINE void clear_counters(local Shared* s) {
  const uint id = get_local_id(0);
  UNROLL for (uint k = 0; k < RADIX / TEAM; ++k) {
    s->counts[id / TEAM][k * TEAM + id % TEAM] = 0;
#if !KILN_PTX
    s->peers[id / TEAM][k * TEAM + id % TEAM] = 0;
#endif
  }
#if !KILN_PTX
  for (uint i = id; i < 16; i += GROUP) s->sums[i] = 0;
#endif
  if (id == 0) s->crowded = s->misguessed = 0;
}

// Adds up the teams' counts of digit `d`. The item that owns the digit calls it.
KILN_INLINE uint total_counters(local Shared* s, uint d) {
  uint total = 0;
  uint most = 0;
  for (uint team = 0; team < TEAMS; ++team) {
    total += s->counts[team][d];
    most = max(most, s->counts[team][d]);
  }
  if (GUESS && most > CROWD * ITEMS) atomic_or(&s->crowded, 1);
  s->totals[d] = total;
#if KILN_PTX
  uint sum = total;
#pragma unroll
  for (uint step = 1; step < 32; step *= 2) {
    __asm__ volatile(
        "{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, 0, 0xffffffff;"
        "  @p add.u32 %0, %0, t; }"
        : "+r"(sum)
        : "r"(step));
  }
  s->offsets[d] = sum - total;
  if (d % 32 == 31) s->sums[d / 32] = sum;
#else
  atomic_add(&s->sums[d / 16], total);
#endif
  return total;
}

// A barrier later, turns those counts into the teams' first places in the ordered tile, and leaves
// the digit's first place, negated, in `offsets`.
KILN_INLINE void scan_counters(local Shared* s, uint d) {
#if KILN_PTX
  uint place = s->offsets[d];
#pragma unroll
  for (uint k = 0; k < RADIX / 32 - 1; ++k) place += k < d / 32 ? s->sums[k] : 0;
#else
  uint place = 0;
  for (uint k = 0; k < d / 16; ++k) place += s->sums[k];
  for (uint k = d & ~15u; k < d; ++k) place += s->totals[k];
#endif
  s->offsets[d] = -(Count)place;
  for (uint team = 0; team < TEAMS; ++team) {
    const uint count = s->counts[team][d];
    s->counts[team][d] = place;
    place += count;
  }
}

// Takes the next places for `digit` from the team's counter, in the order of the lanes.
// Every item of the group calls it.
KILN_INLINE uint take_place(local Shared* s, uint team, uint lane, uint digit) {
#if KILN_PTX
  uint peers = ~0u;
#pragma unroll
  for (uint bit = 1; bit < RADIX; bit *= 2) {
    uint same;
    __asm__ volatile(
        "{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
        "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(digit), "r"(bit));
    peers &= same;
  }
  uint last;
  __asm__("bfind.u32 %0, %1;" : "=r"(last) : "r"(peers));
  const uint before = popcount(peers & ((1u << lane) - 1));
  uint place = 0;
  if (lane == last) place = atomic_add(&s->counts[team][digit], before + 1);
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"
                   : "+r"(place)
                   : "r"(last)
                   : "memory");
  return place + before;
#else
  atomic_xor(&s->peers[team][digit], 1u << lane);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint peers = s->peers[team][digit];
  const uint place = s->counts[team][digit] + popcount(peers & ((1u << lane) - 1));
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_xor(&s->peers[team][digit], 1u << lane);
  if (peers >> lane == 1) s->counts[team][digit] = place + 1;
  return place;
#endif
}

// The same at a fraction of the cost, but lanes with one digit get their places in whatever order
// the hardware serves them.
KILN_INLINE uint guess_place(local Shared* s, uint team, uint digit) {
  const uint place = atomic_inc(&s->counts[team][digit]);
#if KILN_PTX
  __asm__ volatile("bar.warp.sync 0xffffffff;");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return place;
}
