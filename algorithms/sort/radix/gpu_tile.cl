// One pass of the GPU radix sort over one tile: count, rank, order in local memory, write out.
//
// Follows gpu_rank.cl and gpu_look_back.cl. With MIRRORED, lanes take their keys backwards, which
// makes guesses wrong.
//
// A key's place is guessed by a plain atomic increment, at a fraction of the cost of matching the
// lanes' digits. Hardware tends to serve a warp's atomics in the order of its lanes, but promises
// nothing, so every guess is checked. A pass is right if it leaves the tile ordered by all the
// digits so far.

// Where a tile's keys go.
typedef struct {
  const global Count* starts;  // By digit, for the earliest tile.
  global Count* ends;          // From the last tile, gets the places that follow its keys.
  global uint* status;         // This tile's row of status words.
  bool last;
  int earlier;                 // The tiles whose rows lie before it.
} Destination;

KILN_INLINE void find_offsets(local Shared* s, Destination to, uint parity) {
  EACH_DIGIT(d) {
    Count start = to.starts[d];
    const uint before = look_back(to.status + d, to.earlier, parity);
    kiln_publish(to.status + d, parity | INCLUSIVE | (before + s->totals[d]));
    start += before;
    s->offsets[d] += start;
    if (to.last) to.ends[d] = start + s->totals[d];
  }
}

#if GUESSES

KILN_INLINE Bits digits_so_far(KILN_PARAMS Key key, uint pass) {
  return radix_key(key) & (Bits)((Bits) ~(Bits)0 >> 8 * (PASSES - 1 - pass));
}

// Writes a full tile again after a wrong guess, which left each key within a warp of its place.
void write_corrected(KILN_PARAMS local Shared* s, global Key* out, uint pass) {
#pragma unroll 1
  for (int place = get_local_id(0); place < TILE; place += GROUP) {
    const Key key = s->tile.held[place];
    const Bits own = digits_so_far(KILN_ARGS key, pass);
    int corrected = place;
#pragma unroll 1
    for (int other = max(place - KILN_WARP, 0); other < min(place + KILN_WARP, TILE); ++other) {
      const Bits bits = digits_so_far(KILN_ARGS s->tile.held[other], pass);
      if (other < place && bits > own) --corrected;
      if (other > place && bits < own) ++corrected;
    }
    out[(Count)(s->offsets[held_digit(KILN_ARGS key, pass)] + corrected)] = key;
  }
}

KILN_INLINE void write_guessed(KILN_PARAMS local Shared* s, global Key* out, uint pass) {
  bool wrong = false;
  EACH_ITEM(k) {
    const uint place = k * GROUP + get_local_id(0);
    const Key key = s->tile.held[place];
    const Key next = s->tile.held[k + 1 < ITEMS ? place + 1 : min(place + 1, TILE - 1u)];
    wrong |= digits_so_far(KILN_ARGS next, pass) < digits_so_far(KILN_ARGS key, pass);
    out[(Count)(s->offsets[held_digit(KILN_ARGS key, pass)] + place)] = key;
  }
  if (wrong) atomic_or(&s->misguessed, 1);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (s->misguessed) write_corrected(KILN_ARGS s, out, pass);
}

#endif

// Of an item's key number `k`, where its keys lie a warp apart from `first` on. Positions past the
// end count as the last digit, which ranks them after every key.
KILN_INLINE uint own_digit(KILN_PARAMS const Held* held, int k, uint first, uint valid, uint pass) {
  return present(first + k * KILN_WARP, valid) ? held_digit(KILN_ARGS held[k], pass) : RADIX - 1;
}

// Writes the ordered tile out, and packs the digits of this item's places into `digits`.
KILN_INLINE void write_keys(KILN_PARAMS local Shared* s, Pairs in, Pairs out, uint valid, uint pass,
                            uint* digits) {
  const uint id = get_local_id(0);
  EACH_ITEM(k) {
    const uint place = k * GROUP + id;
    if (present(place, valid)) {
      const Held moved = s->tile.held[place];
      const uint digit = held_digit(KILN_ARGS moved, pass);
      const Count position = s->offsets[digit] + place;
      digits[k / 4] |= digit << k % 4 * 8;
#if INDIRECT
      out.keys[position] = in.keys[held_position(moved)];
      if (VALUES) out.values[position] = in.values[held_position(moved)];
#else
      out.keys[position] = moved;
#endif
    }
  }
}

#if VALUES && !INDIRECT
// Sends an item's `values` the way of their keys: through their `places` in the tile, and out.
KILN_INLINE void write_values(local Shared* s, global Item* out, uint first, uint valid,
                              const Item* values, const uint* places, const uint* digits) {
  const uint id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) {
    if (present(first + k * KILN_WARP, valid)) s->tile.values[places[k]] = values[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM(k) {
    const uint place = k * GROUP + id;
    if (present(place, valid)) {
      const Count position = s->offsets[digits[k / 4] >> k % 4 * 8 & (RADIX - 1)] + place;
      out[position] = s->tile.values[place];
    }
  }
}
#endif

// Moves the `valid` keys of the tile at `in` to their places in `out`.
KILN_INLINE void move_tile(KILN_PARAMS local Shared* s, Pairs in, Pairs out, uint valid, uint pass,
                           uint flags, Destination to) {
  const uint id = get_local_id(0);
  const uint warp = id / KILN_WARP;
  const uint lane = MIRRORED ? KILN_WARP - 1 - id % KILN_WARP : id % KILN_WARP;
  const uint first = warp * (KILN_WARP * ITEMS) + lane;
  const uint parity = flags & ODD_TURN ? PARITY : 0;
  local uint* counters = s->counters[warp];

  Held held[ITEMS];
  const Pairs own = pairs_from(in, first);
  EACH_ITEM(k) {
    const uint position = first + k * KILN_WARP;
    if (present(position, valid)) held[k] = hold(KILN_ARGS own.keys + k * KILN_WARP, position, pass);
  }
  EACH_ITEM(k) atomic_inc(&counters[own_digit(KILN_ARGS held, k, first, valid, pass)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) kiln_publish(to.status + d, parity | total_counters(s, d));
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_DIGIT(d) scan_counters(s, d);
  barrier(CLK_LOCAL_MEM_FENCE);
  // Else the compiler keeps every digit in a register, and fewer groups fit on a compute unit.
  pass = kiln_opaque(pass);

#if GUESSES
  if (valid == TILE && (flags & ANY_TIES) && !s->contended) {
    EACH_ITEM(k) {
      const uint digit = held_digit(KILN_ARGS held[k], pass);
      s->tile.held[kiln_take_any_place(counters, digit)] = held[k];
    }
    find_offsets(s, to, parity);
    barrier(CLK_LOCAL_MEM_FENCE);
    write_guessed(KILN_ARGS s, out.keys, pass);
    return;
  }
#endif

  uint places[ITEMS];
  EACH_ITEM(k) {
    const uint digit = own_digit(KILN_ARGS held, k, first, valid, pass);
    places[k] = kiln_take_place(counters, RADIX, digit, lane);
    if (present(first + k * KILN_WARP, valid)) s->tile.held[places[k]] = held[k];
  }
#if VALUES && !INDIRECT
  Item values[ITEMS];
  EACH_ITEM(k) {
    if (present(first + k * KILN_WARP, valid)) values[k] = own.values[k * KILN_WARP];
  }
#endif
  find_offsets(s, to, parity);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint digits[(ITEMS + 3) / 4] = {0};
  write_keys(KILN_ARGS s, in, out, valid, pass, digits);
#if VALUES && !INDIRECT
  write_values(s, out.values, first, valid, values, places, digits);
#endif
}
