// What both forms of a GPU's radix pass hold of a tile's keys.
//
// Follows gpu_plan.cl. Constants:
//   ITEMS        keys for each work-item
//   INDIRECT     whether digits and positions are ordered, rather than the keys themselves
//   LOCAL_BYTES  the local memory that the planner allows for a tile

#define TILE (GROUP * ITEMS)

// Whether a tile of `valid` keys has one there. Code for full tiles needs no comparison.
KILN_INLINE bool present(uint position, uint valid) { return valid == TILE || position < valid; }

// What stands for a key in registers and in local memory.
#if INDIRECT
typedef uint Held;
KILN_INLINE Held hold(KILN_PARAMS const global Key* key, uint position, uint pass) {
  return digit_of(radix_key(*key), pass) << 16 | position;
}
KILN_INLINE uint held_digit(KILN_PARAMS Held held, uint pass) { return held >> 16; }
KILN_INLINE uint held_position(Held held) { return held & 0xffff; }
#else
typedef Key Held;
KILN_INLINE Held hold(KILN_PARAMS const global Key* key, uint position, uint pass) { return *key; }
KILN_INLINE uint held_digit(KILN_PARAMS Held held, uint pass) {
  return digit_of(radix_key(held), pass);
}
#endif
