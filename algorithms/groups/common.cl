// What the forms of a fold by key share. Its hooks:
//   Row load(long i);  Total combine(Total, Total);  void emit(long position, Key, Total).
// A Row has a `hash`, a `key` and a `total`, and a Slot the last two. A Key has the WORDS words that
// tables/key_code.hpp describes, and the first is zero in an empty slot and in a row that does not
// count. With DIRECT, a key is an index below the number of slots, and its hash is itself.

KILN_INLINE bool is_set(Key key) { return key.at[0] != 0; }

KILN_INLINE bool same_key(Key a, Key b) {
  uint difference = 0;
#pragma unroll
  for (int w = 0; w < WORDS; ++w) difference |= a.at[w] ^ b.at[w];
  return difference == 0;
}

// Some drivers take dozens of instructions for mul_hi.
KILN_INLINE uint home_of(uint hash, uint slots) { return DIRECT ? hash : (ulong)hash * slots >> 32; }

// Whether the words at `place` hold `key`, now or already.
#define DEFINE_CLAIM(space)                                             \
  KILN_INLINE bool claim_##space(space Key* place, Key key) {           \
    const Key before = PEEKS ? *place : KILN_ZERO(Key);                 \
    bool matches = true;                                                \
    _Pragma("unroll") for (int w = 0; w < WORDS; ++w) {                 \
      uint seen = before.at[w];                                         \
      if (matches && seen == 0) seen = atomic_cmpxchg(&place->at[w], 0, key.at[w]); \
      matches = matches && (seen == 0 || seen == key.at[w]);            \
    }                                                                   \
    return matches;                                                     \
  }
DEFINE_CLAIM(global)
DEFINE_CLAIM(local)

// Once a table has overflowed, nothing is emitted, and the host tries another way.
KILN_INLINE bool has_overflowed(global Outcome* outcome) { return atomic_or(&outcome->overflowed, 0); }
KILN_INLINE void note_overflow(global Outcome* outcome) { atomic_or(&outcome->overflowed, 1); }
