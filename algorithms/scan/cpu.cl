// One tile of a scan on a CPU.

typedef int Tile;

// Returns `running` with the elements from `i` to `end` added.
KILN_INLINE Acc scan_serially(KILN_PARAMS bool write, long i, long end, Acc running) {
  for (; i < end; ++i) {
    const Acc next = combine(running, load(i));
    if (write) store(i, EXCLUSIVE ? running : next);
    running = next;
  }
  return running;
}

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

// As scan_serially, but only one operation in a pack waits for the pack before it.
KILN_INLINE Acc scan_span(KILN_PARAMS bool write, long i, long end, Acc running) {
#if KILN_PACK > 1
  for (; i + KILN_PACK <= end; i += KILN_PACK) {
    Acc values[KILN_PACK];
    Acc before[KILN_PACK];
    load_pack(i, values);
    scan_lanes(KILN_ARGS values);
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) before[k] = running;
    combine_pack(before, values, values);
    running = values[KILN_PACK - 1];
#pragma unroll
    for (uint k = 1; k < KILN_PACK; ++k) before[k] = values[k - 1];
    if (write) store_pack(i, EXCLUSIVE ? before : values);
  }
#endif
  return scan_serially(KILN_ARGS write, i, end, running);
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  const long last = first + size;
  if (!sweep->started) {
    sweep->running = load(first);
    sweep->started = true;
    if (sweep->write) store(first, sweep->running);
    ++first;
  }
  sweep->running = sweep->write ? scan_span(KILN_ARGS true, first, last, sweep->running)
                                : scan_span(KILN_ARGS false, first, last, sweep->running);
}
