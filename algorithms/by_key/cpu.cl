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

// Passes the elements from `first`, which is not 0, to `last`. The tile has had `heads` before them,
// and `before` is the total of the open run. Returns the count of their own heads, and the total of
// the run that is then open. Under SUMS that leaves `before` out, so that the chain stays short.
KILN_INLINE Carry pass_elements(KILN_PARAMS bool write, long first, long last, uint heads,
                                Acc before, local Tile* tile) {
  const uint earlier = heads;
  Key previous = load_key(first - 1);
  Acc chain = before;
  Acc running = before;
  bool continues = false;
  for (long i = first; i < last; ++i) {
    const Key key = load_key(i);
    const bool head = !same_key(previous, key);
    const Acc value = load(i);
#if REDUCE
    if (write) tile->keys[heads] = key;
    if (write) tile->totals[heads] = chain;
#endif
    if (SUMS && i == first && !head) {
      chain = value;
      continues = true;
    } else {
      pass_element(KILN_ARGS &chain, head, value);
    }
    heads += head;
    previous = key;
#if !REDUCE
    if (!write) continue;
#if EXCLUSIVE
    store(i, head ? initial() : running);
#endif
    running = SUMS && heads == earlier ? combine(before, chain) : chain;
    if (!EXCLUSIVE) store(i, running);
#endif
  }
#if REDUCE
  if (write && continues && heads != earlier) {
    tile->totals[earlier] = combine(before, tile->totals[earlier]);
  }
#endif
  return make_carry(heads - earlier, chain);
}

// Moves the sweep past the elements from `first` to `last`, and returns how many are heads.
KILN_INLINE uint pass_tile(KILN_PARAMS bool write, long first, long last, Sweep* sweep,
                           local Tile* tile) {
#if SUMS
  uint heads = 0;
  for (; first < last; first += SWEEP_CHAIN) {
    const long end = min(first + SWEEP_CHAIN, last);
    const Carry own = pass_elements(KILN_ARGS write, first, end, heads, sweep->running.value, tile);
    sweep_pass(KILN_ARGS sweep, own);
    heads += own.heads_low;
  }
  return heads;
#else
  const Carry own = pass_elements(KILN_ARGS write, first, last, 0, sweep->running.value, tile);
  sweep->running = make_carry(CARRY_COUNT(sweep->running) + own.heads_low, own.value);
  return own.heads_low;
#endif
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
