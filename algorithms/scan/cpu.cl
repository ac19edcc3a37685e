// One tile of a scan on a CPU.

typedef int Tile;

// A float sum passes each block of so many elements by itself.
#define BLOCK (96 * KILN_PACK)

// Scans a pack within its vector: each step adds the lower half of a block to the upper half. The
// lower lanes repeat the upper ones' work, so that the operator sees only neighbouring values.
KILN_INLINE void scan_lanes(KILN_PARAMS Acc* values) {
#pragma unroll
  for (uint span = 1; span < KILN_PACK; span *= 2) {
    Acc left[KILN_PACK];
    Acc right[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      left[k] = values[(k & -2 * span) + span - 1];
      right[k] = values[k | span];
    }
    combine_pack(left, right, right);
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) values[k] = k & span ? right[k] : values[k];
  }
}

// Puts `before` in front of each of a pack's values.
KILN_INLINE void prepend(KILN_PARAMS Acc before, Acc* values) {
  Acc left[KILN_PACK];
#pragma unroll
  for (uint k = 0; k < KILN_PACK; ++k) left[k] = before;
  combine_pack(left, values, values);
}

// Scans the elements from `first` to `end`, which follow `before`, and returns the total of all.
// Under SUMS it adds them up by themselves, and returns that: each result is then one step from
// `before`. Only one operation in a pack waits for the pack before it.
KILN_INLINE Acc scan_span(KILN_PARAMS bool write, long first, long end, Acc before) {
  Acc chain = before;
  Acc running = before;
  long i = first;
#if KILN_PACK > 1
  for (; i + KILN_PACK <= end; i += KILN_PACK) {
    Acc values[KILN_PACK];
    load_pack(i, values);
    scan_lanes(KILN_ARGS values);
    if (!SUMS || i != first) prepend(KILN_ARGS chain, values);
    chain = values[KILN_PACK - 1];
    if (!write) continue;
    if (SUMS) prepend(KILN_ARGS before, values);
    Acc shifted[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) shifted[k] = k == 0 ? running : values[k - 1];
    running = values[KILN_PACK - 1];
    store_pack(i, EXCLUSIVE ? shifted : values);
  }
#endif
  if (SUMS && i == first) {
    chain = load(i);
    running = combine(before, chain);
    if (write) store(i, EXCLUSIVE ? before : running);
    ++i;
  }
  for (; i < end; ++i) {
    chain = combine(chain, load(i));
    if (!write) continue;
    const Acc next = SUMS ? combine(before, chain) : chain;
    store(i, EXCLUSIVE ? running : next);
    running = next;
  }
  return chain;
}

KILN_INLINE void scan_tile(KILN_PARAMS bool write, long first, long last, Sweep* sweep) {
#if SUMS
  for (; first < last; first += BLOCK) {
    const long end = min(first + BLOCK, last);
    sweep_pass(KILN_ARGS sweep, scan_span(KILN_ARGS write, first, end, sweep->running));
  }
#else
  sweep->running = scan_span(KILN_ARGS write, first, last, sweep->running);
#endif
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  const long last = first + size;
  if (!sweep->started) {
    sweep_start(sweep, load(first));
    if (sweep->write) store(first, sweep->running);
    ++first;
  }
  if (sweep->write) {
    scan_tile(KILN_ARGS true, first, last, sweep);
  } else {
    scan_tile(KILN_ARGS false, first, last, sweep);
  }
}
