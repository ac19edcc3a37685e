// How a GPU's tile stores one result for each element, with the hook `store`. Follows gpu_tile.cl.

// Where an output takes no whole packs, the results are transposed through local memory, so that
// neighbouring items store neighbouring elements. Otherwise TRANSPOSED is zero.
typedef struct {
  Acc values[TRANSPOSED ? TRANSPOSED : 1] __attribute__((aligned(16)));
} Transposed;

// Stores `values` as this item's pack in `row`. If TRANSPOSED, every item must call it.
KILN_INLINE void store_row(KILN_PARAMS bool full, long first, uint size, uint row, Acc* values,
                           local Transposed* transposed) {
  if (TRANSPOSED) {
    const uint items = KILN_WARP_BARRIER_ITEMS;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      transposed->values[kiln_rank() * KILN_PACK + k] = values[k];
    }
    kiln_warp_barrier();
    const uint own = kiln_rank() / items * items * KILN_PACK + kiln_rank() % items;
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      const uint later = row * GROUP * KILN_PACK + k * items;
      if (full || own + later < size) {
        store(first + own + later, transposed->values[own + k * items]);
      }
    }
    kiln_warp_barrier();
  } else if (full) {
    store_pack(pack_start(first, row), values);
  } else {
#pragma unroll
    for (uint k = 0; k < KILN_PACK; ++k) {
      if (k < pack_size(full, row, size)) store(pack_start(first, row) + k, values[k]);
    }
  }
}
