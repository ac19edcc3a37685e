// A fold by many keys on a GPU, by atomics on one table. A Total has COUNTERS counters, as
// counters.hpp describes. Two things keep a popular key from queueing all its rows at one address:
// an item holds back the total of one key, and a group gathers others in a cache in local memory.
//
// Follows common.cl. Constants: UPDATES, WIDE (whether counters have 64 bits), REALS (whether any is
// a sum of doubles), ENTRIES (of the cache, a power of two) and MOST_PROBES.

#if WIDE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ATOMIC(operation) atom_##operation
#else
#define ATOMIC(operation) atomic_##operation
#endif

#if REALS
// Under names of their own, since a hook may have these functions too.
#define kiln_global_double_add add_real_global
#define kiln_local_double_add add_real_local
KILN_ADD_global(double, ulong, atom)
KILN_ADD_local(double, ulong, atom)
#define ADD_REAL(space, place, bits) add_real_##space((space double*)(place), as_double(bits))
#else
#define ADD_REAL(space, place, bits)
#endif

#define DEFINE_UPDATE(space)                                                   \
  KILN_INLINE void update_##space(space Total* place, Total total) {           \
    _Pragma("unroll") for (int k = 0; k < COUNTERS; ++k) {                     \
      switch ((ulong)UPDATES >> UPDATE_BITS * k & ((1 << UPDATE_BITS) - 1)) {  \
        case 0: ATOMIC(add)(&place->at[k], total.at[k]); break;                \
        case 1: ADD_REAL(space, &place->at[k], total.at[k]); break;            \
        case 2: ATOMIC(max)(&place->at[k], total.at[k]); break;                \
        case 3: ATOMIC(or)(&place->at[k], total.at[k]); break;                 \
        default: ATOMIC(xor)(&place->at[k], total.at[k]);                      \
      }                                                                        \
    }                                                                          \
  }
DEFINE_UPDATE(global)
DEFINE_UPDATE(local)

typedef struct {
  global Slot* table;
  uint slots;
  local Slot* cache;
  uint copies;  // A key has up to so many entries, so that neighbouring items take different ones.
  Row held;
  uint votes;  // For the held key. It makes way once as many other keys have come.
  uint overflowed;
} Folder;

KILN_INLINE void fold_into_table(Folder* folder, Row row) {
  uint at = home_of(row.hash, folder->slots);
  for (int probes = 0; probes < MOST_PROBES && !folder->overflowed; ++probes) {
    if (claim_global(&folder->table[at].key, row.key)) {
      update_global(&folder->table[at].total, row.total);
      return;
    }
    at = at + 1 == folder->slots ? 0 : at + 1;
  }
  folder->overflowed = true;
}

// The first key to come keeps an entry, and each tries two.
KILN_INLINE void pass_on(Folder* folder, Row row) {
  uint entry = (row.hash * folder->copies + (get_local_id(0) & (folder->copies - 1))) % ENTRIES;
  bool cached = claim_local(&folder->cache[entry].key, row.key);
  if (!cached) {
    entry = (entry + folder->copies) % ENTRIES;
    cached = claim_local(&folder->cache[entry].key, row.key);
  }
  if (cached) {
    update_local(&folder->cache[entry].total, row.total);
  } else {
    fold_into_table(folder, row);
  }
}

KILN_INLINE void fold_row(KILN_PARAMS Folder* folder, Row row) {
  const Row held = folder->held;
  if (same_key(held.key, row.key)) {
    folder->held.total = combine(held.total, row.total);
    folder->votes = min(folder->votes + 1, 2u);
  } else {
    if (folder->votes == 0) {
      folder->held = row;
      row = held;
    } else {
      --folder->votes;
    }
    if (is_set(row.key)) pass_on(folder, row);
  }
}
