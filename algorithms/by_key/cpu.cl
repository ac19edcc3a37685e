// One tile of a reduction or a scan by key on a CPU. No branch depends on the keys: a reduction
// writes every element to a buffer in the cache, whose end moves on only at a head.

#if REDUCE
// The key of each run that starts in the tile, and the total of the run before it.
typedef struct {
  Key keys[TILE];
  Acc totals[TILE];
} Tile;
#else
typedef int Tile;
#endif

// Where a walk over the elements of a tile stands.
typedef struct {
  Key key;      // Of the last element.
  uint heads;   // In the tile so far.
  Acc running;  // The total of the open run.
} Walk;

// Moves past the element at `i`, which is not 0. Returns whether it is a head.
KILN_INLINE bool walk_past(KILN_PARAMS bool write, long i, Acc value, Walk* walk,
                           local Tile* tile) {
  const Key key = load_key(i);
  const bool head = !same_key(walk->key, key);
#if REDUCE
  if (write) tile->keys[walk->heads] = key;
  if (write) tile->totals[walk->heads] = walk->running;
#endif
  const Acc result = pass_element(KILN_ARGS &walk->running, head, value);
  if (!REDUCE && write) store(i, result);
  walk->heads += head;
  walk->key = key;
  return head;
}

#if SUMS

// In a scan, a value passes through two blocks' chains: its own, and that of a result.
#define BLOCK (REDUCE ? 64 : 48)

// Walks one block of a float sum, and returns the block's own carry, which owes nothing to the run
// that was open before it.
KILN_INLINE Carry walk_block(KILN_PARAMS bool write, long first, long last, Walk* walk,
                             local Tile* tile) {
  const Walk before = *walk;
  Acc own = load(first);
  const bool opens = walk_past(KILN_ARGS write, first, own, walk, tile);
  if (opens) own = walk->running;
  if (REDUCE) walk->running = own;
#pragma unroll 4
  for (long i = first + 1; i < last; ++i) {
    const Acc value = load(i);
    const bool head = walk_past(KILN_ARGS write, i, value, walk, tile);
    if (!REDUCE) pass_element(KILN_ARGS &own, head, value);
  }
  const uint heads = walk->heads - before.heads;
#if REDUCE
  own = walk->running;
  if (write && !opens && heads != 0) {
    tile->totals[before.heads] = combine(before.running, tile->totals[before.heads]);
  }
#endif
  return make_carry(heads, own);
}

#endif

// Moves the sweep past the elements from `i` to `last`, and returns how many are heads.
KILN_INLINE uint pass_tile(KILN_PARAMS bool write, long i, long last, Sweep* sweep,
                           local Tile* tile) {
  const ulong runs = CARRY_COUNT(sweep->running);
  Walk walk = {load_key(i - 1), 0, sweep->running.value};
#if SUMS
  for (; i < last; i += BLOCK) {
    const Carry own = walk_block(KILN_ARGS write, i, min(i + BLOCK, last), &walk, tile);
    if (own.heads_low != 0) {
      sweep_start(sweep, make_carry(runs + walk.heads, own.value));
    } else {
      sweep_pass(KILN_ARGS sweep, own);
    }
    walk.running = sweep->running.value;
  }
#else
#pragma unroll 4
  for (; i < last; ++i) walk_past(KILN_ARGS write, i, load(i), &walk, tile);
  sweep->running = make_carry(runs + walk.heads, walk.running);
#endif
  return walk.heads;
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  const long last = first + size;
  if (!sweep->started) {
    // A chunk that writes has a carry, unless it is the first of all.
    const Key key = load_key(first);
    const bool head = first == 0 || !same_key(load_key(first - 1), key);
    Acc running = load(first);
    if (head) {
      const Acc result = pass_element(KILN_ARGS &running, true, running);
#if REDUCE
      if (sweep->write) store_key(0, key);
#else
      if (sweep->write) store(0, result);
#endif
    }
    sweep_start(sweep, make_carry(head, running));
    ++first;
  }
  const ulong before = CARRY_COUNT(sweep->running);
  const uint heads = sweep->write ? pass_tile(KILN_ARGS true, first, last, sweep, tile)
                                  : pass_tile(KILN_ARGS false, first, last, sweep, tile);
#if REDUCE
  if (sweep->write) {
    for (long k = 0; k < heads; ++k) store_key(before + k, tile->keys[k]);
    for (long k = 0; k < heads; ++k) store(before + k - 1, tile->totals[k]);
    if (last == n) store(before + heads - 1, sweep->running.value);
  }
#endif
}
