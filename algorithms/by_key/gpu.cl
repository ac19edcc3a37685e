// One tile of a reduction or a scan by key on a GPU.

typedef PackTotals Tile;

// The elements that an item holds. Bit k of heads[row] says whether element k starts a run.
typedef struct {
  Key keys[ROWS][KILN_PACK];
  Acc values[ROWS][KILN_PACK];
  uint heads[ROWS];
} Held;

KILN_INLINE void read_packs(KILN_PARAMS bool full, long first, uint size, Held* held, local Tile* tile) {
  Key previous[ROWS];
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const long i = first + pack_in(row) * KILN_PACK;
    const uint count = pack_size(full, pack_in(row), size);
    LOAD_SOME(load_key, load_key_pack, i, count, held->keys[row]);
    LOAD_SOME(load, load_pack, i, count, held->values[row]);
    if (count != 0 && i != 0) previous[row] = load_key(i - 1);
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint count = pack_size(full, pack_in(row), size);
    uint heads = 0;
    Partial total;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= count) continue;
      const Acc value = held->values[row][k];
      const bool head = (k == 0 && first + pack_in(row) == 0) ||
                        !same_key(previous[row], held->keys[row][k]);
      previous[row] = held->keys[row][k];
      heads |= (uint)head << k;
      total.value = head ? open_run(KILN_ARGS value) : k == 0 ? value : combine(total.value, value);
    }
    held->heads[row] = heads;
    total.heads = popcount(heads);
    SLOT(tile, pack_in(row)) = total;
  }
}

KILN_INLINE Carry widen(Partial partial) {
  const Carry carry = {partial.heads, partial.value};
  return carry;
}

KILN_INLINE void write_packs(KILN_PARAMS bool full, long first, uint size, long n, const Held* held,
                        Carry before, local Tile* tile) {
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    const uint pack = pack_in(row);
    const uint count = pack_size(full, pack, size);
    if (count == 0) continue;
    const long i = first + pack * KILN_PACK;
    Carry carry = before;
    if (pack != 0) carry = CARRY_COMBINE(before, widen(SLOT(tile, pack)));
    Acc results[KILN_PACK];
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k >= count) continue;
      results[k] = pass_element(KILN_ARGS & carry, held->heads[row] >> k & 1, held->keys[row][k],
                                held->values[row][k], true);
      if (!REDUCE && !full) store(i + k, results[k]);
    }
#if REDUCE
    if (i + count == n) store(carry.heads - 1, carry.value);
#else
    if (full) store_pack(i, results);
#endif
  }
}

KILN_INLINE void sweep_tile(KILN_PARAMS long first, uint size, long n, Sweep* sweep, local Tile* tile) {
  Held held;
  if (size == TILE) {
    read_packs(KILN_ARGS true, first, size, &held, tile);
  } else {
    read_packs(KILN_ARGS false, first, size, &held, tile);
  }
  const Carry total = widen(scan_packs(KILN_ARGS size, tile));
  sweep_publish(sweep, total);
  Carry before;
  if (!sweep_advance(KILN_ARGS sweep, total, &before)) {
    // The first element is a head, so this value reaches no operator.
    before.heads = 0;
    before.value = total.value;
  }
  if (!sweep->write) return;
  if (size == TILE) {
    write_packs(KILN_ARGS true, first, size, n, &held, before, tile);
  } else {
    write_packs(KILN_ARGS false, first, size, n, &held, before, tile);
  }
}
