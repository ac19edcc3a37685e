// Gathers a group's atomic updates of one buffer in local memory, and makes each only once in
// global memory. KILN_ALONE says that a group is one item, which needs no atomics among itself.

typedef struct {
  local void* totals;
  // Whether places outnumber the entries, so that the first to come takes one. That entry's owner is
  // then one more than the place's number.
  bool claimed;
  local uint* owners;
  uint entries;  // Zero if updates go straight to the buffer.
  uint spread;   // Each place has 2^spread entries, so that items seldom meet.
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

// Lays out `bytes` of `memory` for a buffer of `places` scalars of `size` bytes, and a group that
// works on `elements`. Clearing and emptying the entries must cost little beside that work.
KILN_INLINE KilnTally kiln_tally(local void* memory, uint bytes, uint size, long places, long elements) {
  KilnTally tally = {memory, false, 0, 0, 0};
  const uint room = min((long)(bytes / size), elements / 2);
  if (places <= room) {
    tally.spread = 31 - clz(clamp(room / max((uint)places, 1u), 1u, min(KILN_TALLY_ITEMS, 128u)));
    tally.entries = places << tally.spread;
  } else if (places < UINT_MAX && elements >= 4096) {
    tally.entries = min(1u << (31 - clz(bytes / (size + 4))), 1024u);
    tally.claimed = true;
    tally.owners = (local uint*)memory + tally.entries * size / 4;
  }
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
      if (tally.claimed) tally.owners[e] = 0;                                                    \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  KILN_INLINE void name##_update(KilnTally tally, global T* buffer, long at, T value) {          \
    uint e = (uint)at << tally.spread | (KILN_TALLY_RANK & ((1u << tally.spread) - 1));          \
    bool held = (ulong)at < tally.entries >> tally.spread;                                       \
    if (tally.claimed) {                                                                         \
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
        global T* const place = buffer + (tally.claimed ? tally.owners[k] - 1 : k);              \
        in_buffer;                                                                               \
      }                                                                                          \
    }                                                                                            \
  }
