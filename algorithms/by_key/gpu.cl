// One tile of a reduction or a scan by key on a GPU.

#if REDUCE
typedef union {
  PackTotals totals;
  // For each run that starts in the tile, the tile's part of the run before it, and its own start.
  // Its key is loaded again from there, which frees the keys' registers.
  struct {
    Acc values[TILE];
    ushort starts[TILE];
  } staged;
} Tile;
#else
typedef struct {
  PackTotals totals;
  DEALT_RESULTS(Acc);
} Tile;
#endif

// The elements that an item holds. Bit k of heads[row] says whether element k starts a run.
typedef struct {
  Acc values[ROWS][KILN_PACK];
  uint heads[ROWS];
} Held;

// Loads this item's packs. Of the keys it keeps only the heads, before the totals need registers.
KILN_INLINE void read_packs(KILN_PARAMS bool full, long first, uint size, Held* held) {
  Key keys[ROWS][KILN_PACK];
  Key previous[ROWS];
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    LOAD_PACK(load_key, load_key_pack, row, keys[row]);
    previous[row] = load_key(before_pack(full, first, row, size));
    LOAD_PACK(load, load_pack, row, held->values[row]);
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    uint heads = 0;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= pack_size(full, row, size)) continue;
      const bool head = (row == 0 && k == 0 && pack_start(first, 0) == 0) ||
                        !same_key(previous[row], keys[row][k]);
      previous[row] = keys[row][k];
      heads |= (uint)head << k;
    }
    held->heads[row] = heads;
  }
}

// Loads this item's packs, and returns the total of the tile.
KILN_INLINE Carry read_tile(KILN_PARAMS bool full, long first, uint size, Held* held,
                            local Tile* tile) {
  read_packs(KILN_ARGS full, first, size, held);
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    Partial total = {0};
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= pack_size(full, row, size)) continue;
      const Acc value = held->values[row][k];
      const bool head = held->heads[row] >> k & 1;
      total.value = head ? open_run(KILN_ARGS value) : k == 0 ? value : combine(total.value, value);
    }
    total.heads = popcount(held->heads[row]);
    SLOT(&tile->totals, pack_in(row)) = total;
  }
  const Partial total = scan_packs(KILN_ARGS size, &tile->totals);
  return make_carry(total.heads, total.value);
}

#if REDUCE

// Gathers the runs in local memory, which needs no carry. Returns whether this item holds the
// tile's first element, and that is a head.
KILN_INLINE bool stage_runs(KILN_PARAMS bool full, uint size, const Held* held, local Tile* tile) {
  Partial starts[ROWS];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) starts[row] = SLOT(&tile->totals, pack_in(row));
  if (kiln_rank() == 0) starts[0].heads = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    uint run = starts[row].heads;
    Acc running = starts[row].value;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= pack_size(full, row, size)) continue;
      const bool head = held->heads[row] >> k & 1;
      if (head) {
        tile->staged.starts[run] = pack_in(row) * KILN_PACK + k;
        tile->staged.values[run] = running;
        ++run;
      }
      const bool leads = row == 0 && k == 0 && kiln_rank() == 0;
      pass_element(KILN_ARGS &running, head || leads, held->values[row][k]);
    }
  }
  return kiln_rank() == 0 && (held->heads[0] & 1) != 0;
}

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  Held held;
  const Carry total = read_tile(KILN_ARGS full, first, size, &held, tile);
  sweep_publish(KILN_ARGS sweep, total);
  const bool starts_run = stage_runs(KILN_ARGS full, size, &held, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  // Each key is asked for a step ahead, the first while the tile waits for its carry.
#define KEY_OF_RUN(k) load_key(first + ((k) < total.heads_low ? tile->staged.starts[k] : 0))
  Key key = KEY_OF_RUN(kiln_rank());
  Carry before;
  sweep_advance(KILN_ARGS sweep, total, &before);
  if (!sweep->write) return;

  const long runs_before = CARRY_COUNT(before);
#pragma unroll 2
  for (uint k = kiln_rank(); k < total.heads_low; k += GROUP) {
    const Key next = KEY_OF_RUN(k + GROUP);
    store_key(runs_before + k, key);
    key = next;
    Acc value = tile->staged.values[k];
    if (k == 0) {
      if (first == 0) continue;
      value = starts_run ? before.value : combine(before.value, value);
    }
    store(runs_before + k - 1, value);
  }
  if (kiln_rank() == 0 && first + size == n) {
    store(CARRY_COUNT(sweep->running) - 1, sweep->running.value);
  }
}

#else

KILN_INLINE void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep* sweep,
                            local Tile* tile) {
  Held held;
  const Carry total = read_tile(KILN_ARGS full, first, size, &held, tile);
  sweep_publish(KILN_ARGS sweep, total);
  Carry before;
  sweep_advance(KILN_ARGS sweep, total, &before);
  if (!sweep->write) return;

#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint count = pack_size(full, row, size);
    if (!DEALS && count == 0) continue;
    // The first element of all is a head, so the first tile's carry reaches no operator.
    Acc running = before.value;
    if (count != 0 && (row != 0 || kiln_rank() != 0)) {
      const Partial start = SLOT(&tile->totals, pack_in(row));
      running = (uint)start.heads != 0 ? start.value : combine(running, start.value);
    }
    Acc results[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= count) continue;
      results[k] =
          pass_element(KILN_ARGS &running, held.heads[row] >> k & 1, held.values[row][k]);
    }
    STORE_PACK(row, results, tile->dealt);
  }
}

#endif
