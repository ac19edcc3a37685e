// How a GPU's group reads its rows. The form defines a type Folder and fold_row before this. All items
// call that equally often, with a row whose key is not set where they have none.

// Hands on the rows from `first` to `last`, with ROWS packs of each item under way at a time.
KILN_INLINE void fold_rows(KILN_PARAMS Folder* folder, long first, long last) {
  const uint item = get_local_id(0);
  for (; first + GROUP * ROWS * KILN_PACK <= last; first += GROUP * ROWS * KILN_PACK) {
    Row rows[ROWS][KILN_PACK];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) load_pack(first + (row * GROUP + item) * KILN_PACK, rows[row]);
    KILN_UNROLL for (uint k = 0; k < ROWS * KILN_PACK; ++k) {
      fold_row(KILN_ARGS folder, rows[k / KILN_PACK][k % KILN_PACK]);
    }
  }
  for (; first < last; first += GROUP) {
    Row row = KILN_ZERO(Row);
    if (first + item < last) row = load(first + item);
    fold_row(KILN_ARGS folder, row);
  }
}
