// How the atomic form keeps its keys. A Mark stands for a key in the table and in the cache. Random
// accesses to the table bound that form, so with PACKED, a key of up to 64 bits is one word.
//
// Follows common.cl.

#if PACKED

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

typedef ulong Mark;

// So that no common key has a mark with a zero half.
#define SALT 0x9e3779b97f4a7c15UL

KILN_INLINE Mark mark_of(Key key) {
  Mark bits = 0;
#pragma unroll
  for (int w = 0; w < WORDS; ++w) bits |= (Mark)(key.at[w] >> 1) << WORD_BITS * w;
  return bits ^ SALT;
}

KILN_INLINE Key key_of(Mark mark) {
  Key key;
#pragma unroll
  for (int w = 0; w < WORDS; ++w) key.at[w] = (uint)((mark ^ SALT) >> WORD_BITS * w) << 1 | 1;
  return key;
}

// One key has the mark of an empty slot. It is never cached, and takes the table's last slot, which
// is kept for it, under the mark 1.
KILN_INLINE bool is_marked(Mark mark) { return mark != 0; }

// Whether a plain load that gave `mark` is final. It may have seen only half of a store.
KILN_INLINE bool is_final(Mark mark) { return (uint)mark != 0 && (uint)(mark >> 32) != 0; }

#define DEFINE_MARK(space)                                               \
  KILN_INLINE bool mark_##space(space Mark* place, Mark mark) {          \
    Mark seen = PEEKS ? *place : 0;                                      \
    if (!is_final(seen)) seen = atom_cmpxchg(place, 0, mark);            \
    return seen == 0 || seen == mark;                                    \
  }
DEFINE_MARK(global)
DEFINE_MARK(local)

#else

typedef Key Mark;

KILN_INLINE Mark mark_of(Key key) { return key; }
KILN_INLINE Key key_of(Mark mark) { return mark; }
KILN_INLINE bool is_marked(Mark mark) { return is_set(mark); }

#define mark_global claim_global
#define mark_local claim_local

#endif
