// A fold by many keys on a GPU, by atomics on one table. A Total has COUNTERS counters, as
// counters.hpp describes. Two things keep a popular key from queueing all its rows at one address:
// an item holds back the total of one key, and a group gathers others in a cache in local memory.
//
// Follows gpu_marks.cl. Constants: UPDATES, WIDE (whether counters have 64 bits), REALS (whether any
// is a sum of doubles), ENTRIES (of the cache, a power of two) and MOST_PROBES.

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

// All marks come first, so that updates of the totals leave them in the caches. `slots` is even.
KILN_INLINE global Mark* mark_at(global uint* table, uint k) { return (global Mark*)table + k; }
KILN_INLINE global Total* total_at(global uint* table, uint slots, uint k) {
  return (global Total*)mark_at(table, slots) + k;
}

KILN_INLINE Slot slot_at(global uint* table, long slots, long k) {
  const Mark mark = *mark_at(table, k);
  Slot slot = KILN_ZERO(Slot);
  if (is_marked(mark)) {
    slot.key = key_of(PACKED && k == slots - 1 ? KILN_ZERO(Mark) : mark);
    slot.total = *total_at(table, slots, k);
  }
  return slot;
}

typedef struct {
  Mark marks[ENTRIES];
  Total totals[ENTRIES];
} Cache;

typedef struct {
  global uint* table;
  uint slots;
  local Cache* cache;
  uint copies;  // A key has up to so many entries, so that neighbouring items take different ones.
  uint tries;   // The entries that a row looks at.
  Row held;
  uint votes;  // For the held key. It makes way once as many other keys have come.
  uint overflowed;
} Folder;

// All items of a group call the following together. A row whose key is not set is passed over.

KILN_INLINE void fold_into_table(Folder* folder, Row row) {
  const uint last = folder->slots - 1;
  const Mark mark = mark_of(row.key);
  uint at = home_of(row.hash, last);
  int probes = is_set(row.key) && !folder->overflowed ? 0 : MOST_PROBES;
#if PACKED
  if (is_set(row.key) && !is_marked(mark)) {
    at = last;
    atom_xchg(mark_at(folder->table, at), 1);
  }
#endif
#pragma unroll 1
  for (; at != last && probes < MOST_PROBES && !mark_global(mark_at(folder->table, at), mark); ++probes) {
    at = at + 1 == last ? 0 : at + 1;
  }
  kiln_converge(GROUP);
  if (probes < MOST_PROBES) {
    update_global(total_at(folder->table, folder->slots, at), row.total);
  } else {
    folder->overflowed |= is_set(row.key);
  }
}

// The first key to come keeps an entry of the cache.
KILN_INLINE void pass_on(Folder* folder, Row row) {
  const Mark mark = mark_of(row.key);
  uint entry = (row.hash * folder->copies + (get_local_id(0) & (folder->copies - 1))) % ENTRIES;
  uint tries = is_set(row.key) && is_marked(mark) ? 0 : folder->tries;
#pragma unroll 1
  while (tries < folder->tries && !mark_local(&folder->cache->marks[entry], mark)) {
    entry = (entry + folder->copies * ++tries) % ENTRIES;
  }
  kiln_converge(GROUP);
  if (tries < folder->tries) {
    update_local(&folder->cache->totals[entry], row.total);
    row.key.at[0] = 0;
  }
  kiln_converge(GROUP);
  fold_into_table(folder, row);
}

KILN_INLINE void fold_row(KILN_PARAMS Folder* folder, Row row) {
  const Row held = folder->held;
  if (is_set(row.key)) {
    if (same_key(held.key, row.key)) {
      folder->held.total = combine(held.total, row.total);
      folder->votes = min(folder->votes + 1, 2u);
      row.key.at[0] = 0;
    } else if (folder->votes == 0) {
      folder->held = row;
      row = held;
    } else {
      --folder->votes;
    }
  }
  pass_on(folder, row);
}
