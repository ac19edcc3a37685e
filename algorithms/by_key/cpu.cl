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

// Passes the elements from `i` to `last`, and returns how many are heads. `i` is not 0.
KILN_INLINE uint pass_elements(KILN_PARAMS bool write, long i, long last, Acc* running,
                               local Tile* tile) {
  uint heads = 0;
  Key previous = load_key(i - 1);
  for (; i < last; ++i) {
    const Key key = load_key(i);
    const bool head = !same_key(previous, key);
#if REDUCE
    if (write) tile->keys[heads] = key;
    if (write) tile->totals[heads] = *running;
#endif
    const Acc result = pass_element(KILN_ARGS running, head, load(i));
    if (!REDUCE && write) store(i, result);
    heads += head;
    previous = key;
  }
  return heads;
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  const long last = first + size;
  ulong before = CARRY_COUNT(sweep->running);
  Acc running = sweep->running.value;
  if (!sweep->started) {
    // A chunk that writes has a carry, unless it is the first of all.
    const Key key = load_key(first);
    running = load(first);
    before = first == 0 || !same_key(load_key(first - 1), key);
    if (before != 0) {
      const Acc result = pass_element(KILN_ARGS &running, true, running);
#if REDUCE
      if (sweep->write) store_key(0, key);
#else
      if (sweep->write) store(0, result);
#endif
    }
    ++first;
  }
  const uint heads = sweep->write ? pass_elements(KILN_ARGS true, first, last, &running, tile)
                                  : pass_elements(KILN_ARGS false, first, last, &running, tile);
#if REDUCE
  if (sweep->write) {
    for (long k = 0; k < heads; ++k) store_key(before + k, tile->keys[k]);
    for (long k = 0; k < heads; ++k) store(before + k - 1, tile->totals[k]);
    if (last == n) store(before + heads - 1, running);
  }
#endif
  sweep->running = make_carry(before + heads, running);
  sweep->started = true;
}
