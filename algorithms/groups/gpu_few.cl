// A fold by up to FEW keys on a GPU, with any operator. Each item has a total of its own for each
// key, in local memory, so no update is atomic. Keys are numbered in the order in which they enter
// the list `known`, which a sample fills first, so that the groups seldom add to it.
//
// Follows common.cl and the cascade. Constants: FEW and GROUP, powers of two with FEW at most 32 and
// GROUP, and SAMPLES.

#define TEAM (GROUP / FEW)
#define INDEX_BITS 8
#define INDEX_SIZE (1 << INDEX_BITS)

// A group's copy of the list, and a hash table of the keys' numbers plus one.
typedef struct {
  Key keys[FEW];
  uint index[INDEX_SIZE];
} Dictionary;

typedef struct {
  local Total* totals;  // The item's own, GROUP apart.
  uint touched;         // Bit k says whether it has a total for key k.
  local const Dictionary* dictionary;
  global Key* known;
  uint overflowed;
} Folder;

// A cheaper hash than the row's will do, since at worst all FEW keys collide.
KILN_INLINE uint first_entry(Key key) {
  uint mixed = 0;
#pragma unroll
  for (int w = 0; w < WORDS; ++w) mixed = (rotate(mixed, 15u) + key.at[w]) * 0x9e3779b1u;
  return mixed >> (32 - INDEX_BITS);
}

// FEW if the list is full.
KILN_INLINE uint number_of(Folder* folder, Row row) {
  if (DIRECT) return row.hash;
  for (uint entry = first_entry(row.key);; entry = (entry + 1) % INDEX_SIZE) {
    const uint held = folder->dictionary->index[entry];
    if (held == 0) break;
    if (same_key(folder->dictionary->keys[held - 1], row.key)) return held - 1;
  }
  uint number = folder->overflowed ? FEW : 0;
  while (number < FEW && !claim_global(folder->known + number, row.key)) ++number;
  return number;
}

KILN_INLINE void fold_row(KILN_PARAMS Folder* folder, Row row) {
  if (!is_set(row.key)) return;
  const uint number = number_of(folder, row);
  if (number == FEW) {
    folder->overflowed = true;
  } else {
    local Total* const total = folder->totals + number * GROUP;
    if (folder->touched >> number & 1) row.total = combine(*total, row.total);
    *total = row.total;
    folder->touched |= 1u << number;
  }
}
