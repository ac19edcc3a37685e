// One pass of the GPU radix sort over one tile: count, rank, order in local memory, write out.
//
// Follows radix_rank.cl and radix_look_back.cl. Constants:
//   LOOK_BACK  whether a tile learns its offsets from the tiles before it
//   GUESS      whether a pass with ANY_TIES may rank with guess_place
//   CROWD      the lanes with one digit, on average, above which a guess is the slower way
//   MIRRORED   whether lanes take their keys backwards, which makes guesses wrong
//
// Hardware tends to serve a team's atomics in the order of its lanes, but promises nothing, so
// every guess is checked. A pass is right if it leaves the tile ordered by all the digits so far.

// Where a tile's keys go.
typedef struct {
  const global Count* starts;  // By digit: for this tile, or with LOOK_BACK for the earliest one.
  global Count* ends;          // Unless null, gets the places that follow this tile's keys.
  global uint* status;         // This tile's row.
  int earlier;                 // The tiles whose rows lie before it.
} Destination;

KILN_INLINE void find_offsets(local Shared* s, Destination to, uint parity) {
  EACH_DIGIT(d) {
    Count start = to.starts[d];
    if (LOOK_BACK) {
      const uint before = look_back(to.status + d, to.earlier, parity);
      write_status(to.status + d, parity | INCLUSIVE | (before + s->totals[d]));
      start += before;
    }
    s->offsets[d] += start;
    if (to.ends) to.ends[d] = start + s->totals[d];
  }
}

#if GUESS

#define DIGITS_SO_FAR(key, pass) \
  (radix_key(key) & (Bits)((Bits) ~(Bits)0 >> 8 * (PASSES - 1 - (pass))))

// Writes a full tile again after a wrong guess, which left each key within a team of its place.
void write_corrected(KILN_PARAMS local Shared* s, global Key* out, uint pass) {
#pragma unroll 1
  for (int place = get_local_id(0); place < TILE; place += GROUP) {
    const Key key = s->tile.held[place];
    int corrected = place;
#pragma unroll 1
    for (int other = max(place - TEAM, 0); other < min(place + TEAM, TILE); ++other) {
      const Bits bits = DIGITS_SO_FAR(s->tile.held[other], pass);
      if (other < place && bits > DIGITS_SO_FAR(key, pass)) --corrected;
      if (other > place && bits < DIGITS_SO_FAR(key, pass)) ++corrected;
    }
    out[(Count)(s->offsets[HELD_DIGIT(key, pass)] + corrected)] = key;
  }
}

KILN_INLINE void write_guessed(KILN_PARAMS local Shared* s, global Key* out, uint pass) {
  bool wrong = false;
  EACH_ITEM(k) {
    const uint place = k * GROUP + get_local_id(0);
    const Key key = s->tile.held[place];
    const Key next = s->tile.held[k + 1 < ITEMS ? place + 1 : min(place + 1, TILE - 1u)];
    wrong |= DIGITS_SO_FAR(next, pass) < DIGITS_SO_FAR(key, pass);
    out[(Count)(s->offsets[HELD_DIGIT(key, pass)] + place)] = key;
  }
  if (wrong) atomic_or(&s->misguessed, 1);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (s->misguessed) write_corrected(KILN_ARGS s, out, pass);
}

#endif

// Moves the `valid` keys of the tile at `in` to their places in `out`.
KILN_INLINE void move_tile(KILN_PARAMS local Shared* s, Pairs in, Pairs out, uint valid, uint pass,
                           uint route, Destination to) {
  const uint id = get_local_id(0);
  const uint team = id / TEAM;
  const uint lane = MIRRORED ? TEAM - 1 - id % TEAM : id % TEAM;
  const uint first = team * (TEAM * ITEMS) + lane;
  const uint parity = route & ODD_TURN ? PARITY : 0;
  // Places past the end count as the last digit, which ranks them after every key.
#define PRESENT(position) (valid == TILE || (position) < valid)
#define OWN_DIGIT(k) (PRESENT(first + k * TEAM) ? HELD_DIGIT(held[k], pass) : RADIX - 1)

  Held held[ITEMS];
  const Pairs own = pairs_from(in, first);
  EACH_ITEM(k) {
    if (PRESENT(first + k * TEAM)) held[k] = HOLD(own.keys[k * TEAM], first + k * TEAM, pass);
  }
  EACH_ITEM(k) atomic_inc(&s->counts[team][OWN_DIGIT(k)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) {
    const uint total = total_counters(s, d);
    if (LOOK_BACK) write_status(to.status + d, parity | total);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) scan_counters(s, d);
  barrier(CLK_LOCAL_MEM_FENCE);
#if KILN_PTX
  // Else the compiler keeps every digit in a register, and fewer groups fit on a processor.
  __asm__ volatile("" : "+r"(pass));
#endif

#if GUESS
  if (valid == TILE && (route & ANY_TIES) && !s->crowded) {
    EACH_ITEM(k) s->tile.held[guess_place(s, team, OWN_DIGIT(k))] = held[k];
    find_offsets(s, to, parity);
    barrier(CLK_LOCAL_MEM_FENCE);
    write_guessed(KILN_ARGS s, out.keys, pass);
    return;
  }
#endif

  uint places[ITEMS];
  EACH_ITEM(k) {
    places[k] = take_place(s, team, lane, OWN_DIGIT(k));
    if (PRESENT(first + k * TEAM)) s->tile.held[places[k]] = held[k];
  }
#if VALUES && !INDIRECT
  Item values[ITEMS];
  EACH_ITEM(k) {
    if (PRESENT(first + k * TEAM)) values[k] = own.values[k * TEAM];
  }
#endif
  find_offsets(s, to, parity);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint digits[(ITEMS + 3) / 4] = {0};
  EACH_ITEM(k) {
    const uint place = k * GROUP + id;
    if (PRESENT(place)) {
      const Held moved = s->tile.held[place];
      const uint digit = HELD_DIGIT(moved, pass);
      const Count position = s->offsets[digit] + place;
      digits[k / 4] |= digit << k % 4 * 8;
#if INDIRECT
      out.keys[position] = in.keys[moved & 0xffff];
      if (VALUES) out.values[position] = in.values[moved & 0xffff];
#else
      out.keys[position] = moved;
#endif
    }
  }
#if VALUES && !INDIRECT
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) {
    if (PRESENT(first + k * TEAM)) s->tile.values[places[k]] = values[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) {
    const uint place = k * GROUP + id;
    if (PRESENT(place)) {
      const Count position = s->offsets[digits[k / 4] >> k % 4 * 8 & (RADIX - 1)] + place;
      out.values[position] = s->tile.values[place];
    }
  }
#endif
}
