// Gathers a group's atomic updates of one buffer in local memory, and makes each only once in
// global memory. KILN_ALONE says that a group is one item, which needs no atomics among itself.

typedef struct {
  local void* totals;
  local uint* owners;  // Where `shared`: one more than the place that an entry is for, or zero.
  uint entries;        // A power of two, or zero if updates go straight to the buffer.
  uint spread;         // Each place has 2^spread entries, so that items seldom meet.
  bool shared;         // Whether places outnumber the entries, and the first to come takes one.
} KilnTally;

#if KILN_ALONE
#define KILN_TALLY_RANK 0u
#define KILN_TALLY_ITEMS 1u
#define KILN_TALLY_BARRIER
#define KILN_TALLY_CLAIM(owner, place) (*(owner) == 0 ? (*(owner) = (place), 0) : *(owner))
#else
#define KILN_TALLY_RANK \
  (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define KILN_TALLY_ITEMS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#define KILN_TALLY_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define KILN_TALLY_CLAIM(owner, place) atomic_cmpxchg(owner, 0, place)
#endif

// For a buffer of `places` scalars, and a group that works on `elements`. Clearing and emptying the
// entries must cost little beside that work.
KILN_INLINE KilnTally kiln_tally(local void* totals, local uint* owners, uint capacity, long places,
                                 long elements) {
  const uint room = min(capacity, 1u << (63 - clz(max(elements / 2, 1l))));
  KilnTally tally = {totals, owners, room, 0, places > room};
  if (tally.shared) {
    if (places >= UINT_MAX || elements < 1024) tally.entries = 0;
    return tally;
  }
  const uint bits = 32 - clz((uint)max(places, 1l) - 1);
  tally.spread = min(31 - clz(min(KILN_TALLY_ITEMS, 128u)), 31 - clz(room) - bits);
  tally.entries = 1u << (bits + tally.spread);
  return tally;
}

// Defines name_clear, name_update and name_flush, for scalars of the type T, whose bits are a Bits.
// `nothing` is the identity of `merged`, an expression of a and b. `in_group` and `in_buffer` merge
// `value` into `*place` atomically.
#define KILN_TALLY(name, T, Bits, nothing, merged, in_group, in_buffer)                          \
  KILN_INLINE T name##_merge(T a, T b) { return merged; }                                        \
                                                                                                 \
  KILN_INLINE void name##_clear(KilnTally tally) {                                               \
    for (uint e = KILN_TALLY_RANK; e < tally.entries; e += KILN_TALLY_ITEMS) {                   \
      ((local T*)tally.totals)[e] = nothing;                                                     \
      tally.owners[e] = 0;                                                                       \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  KILN_INLINE void name##_update(KilnTally tally, global T* buffer, long at, T value) {          \
    const uint copy = KILN_TALLY_RANK & ((1u << tally.spread) - 1);                              \
    uint e = ((uint)at << tally.spread | copy) & (tally.entries - 1);                            \
    bool held = tally.entries != 0;                                                              \
    if (held && tally.shared) {                                                                  \
      e = (uint)at * 0x9e3779b1u >> 16 & (tally.entries - 1);                                    \
      const uint owner = KILN_TALLY_CLAIM(tally.owners + e, (uint)at + 1);                       \
      held = owner == 0 || owner == (uint)at + 1;                                                \
    }                                                                                            \
    if (held) {                                                                                  \
      local T* const place = (local T*)tally.totals + e;                                         \
      in_group;                                                                                  \
    } else {                                                                                     \
      global T* const place = buffer + at;                                                       \
      in_buffer;                                                                                 \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  KILN_INLINE void name##_flush(KilnTally tally, global T* buffer) {                             \
    const uint copies = 1u << tally.spread;                                                      \
    for (uint k = KILN_TALLY_RANK; k < tally.entries >> tally.spread; k += KILN_TALLY_ITEMS) {   \
      T value = nothing;                                                                         \
      /* Each item starts at another copy, and so on another bank. */                            \
      for (uint c = k; c < k + copies; ++c) {                                                    \
        value = name##_merge(value, ((local T*)tally.totals)[k * copies + (c & (copies - 1))]);  \
      }                                                                                          \
      if (as_##Bits(value) != as_##Bits(nothing)) {                                              \
        global T* const place = buffer + (tally.shared ? tally.owners[k] - 1 : k);               \
        in_buffer;                                                                               \
      }                                                                                          \
    }                                                                                            \
  }
