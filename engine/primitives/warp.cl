// An item's place in its group and its warp, and the operations of a warp that need no operator.
// primitives.hpp has the table of all primitives.

#ifndef KILN_ANY_GROUP
#define KILN_ANY_GROUP 0
#endif

#if KILN_ANY_GROUP
#define KILN_GROUP_SIZE ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define KILN_WARP KILN_FULL_WARP
#else
#ifndef KILN_GROUP_SIZE
#define KILN_GROUP_SIZE GROUP
#endif
#define KILN_WARP (KILN_GROUP_SIZE < KILN_FULL_WARP ? KILN_GROUP_SIZE : KILN_FULL_WARP)
#endif

#define KILN_BANKS KILN_FULL_WARP

#if defined(KILN_SHUFFLE_WORD) && !KILN_ANY_GROUP
#define KILN_SUB_GROUPS 1
#else
#define KILN_SUB_GROUPS 0
#endif
#define KILN_SHUFFLES (KILN_PTX || KILN_SUB_GROUPS)

// A group's reduction or scan first works within sub-groups of KILN_SUB_GROUP consecutive ranks.
// Without shuffles one item walks over each, and an odd width keeps those items in different banks.
#if KILN_PTX
#define KILN_SUB_GROUP ((uint)KILN_WARP)
#define KILN_SCRATCH_FOR(items) (((items) + KILN_FULL_WARP - 1) / KILN_FULL_WARP)
#elif KILN_SHUFFLES
#define KILN_SUB_GROUP get_max_sub_group_size()
#define KILN_SCRATCH_FOR(items) (items)
#else
#define KILN_SUB_GROUP 15u
#define KILN_SCRATCH_FOR(items) (items)
#endif
#define KILN_GROUP_SCRATCH KILN_SCRATCH_FOR(KILN_GROUP_SIZE)

KILN_INLINE uint kiln_rank(void) {
#if KILN_ANY_GROUP
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
#elif KILN_SUB_GROUPS
  return get_sub_group_id() * KILN_SUB_GROUP + get_sub_group_local_id();
#else
  return get_local_id(0);
#endif
}

KILN_INLINE uint kiln_lane(void) { return kiln_rank() % KILN_WARP; }

KILN_INLINE uint kiln_warp_lanes(void) {
#if KILN_ANY_GROUP
  return min(KILN_GROUP_SIZE - (kiln_rank() - kiln_lane()), (uint)KILN_WARP);
#else
  return KILN_WARP;
#endif
}

KILN_INLINE uint kiln_warp_mask(void) { return 0xffffffffu >> (32 - kiln_warp_lanes()); }

#if KILN_PTX

#define KILN_WARP_BARRIER_ITEMS KILN_SUB_GROUP

KILN_INLINE void kiln_warp_barrier(void) {
  __asm__ volatile("bar.warp.sync %0;" : : "r"(kiln_warp_mask()) : "memory");
}

KILN_INLINE uint kiln_sub_group_word(uint word, uint lane) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
                   : "=r"(result)
                   : "r"(word), "r"(lane), "r"(kiln_warp_mask()));
  return result;
}

KILN_INLINE uint kiln_ballot(bool holds, local uint* scratch) {
  uint lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                   : "=r"(lanes)
                   : "r"((uint)holds), "r"(kiln_warp_mask()));
  return lanes;
}

// A ballot for each bit is faster than the instruction match.any.
KILN_INLINE uint kiln_match(uint digit, uint radix, local uint* scratch) {
  uint peers = kiln_warp_mask();
#pragma unroll
  for (uint bit = 1; bit < radix; bit *= 2) {
    uint same;
    __asm__ volatile(
        "{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
        "  vote.sync.ballot.b32 %0, p, %3; @!p not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(digit), "r"(bit), "r"(kiln_warp_mask()));
    peers &= same;
  }
  return peers;
}

#else

#define KILN_WARP_BARRIER_ITEMS KILN_GROUP_SIZE

KILN_INLINE void kiln_warp_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

#if KILN_SHUFFLES
KILN_INLINE uint kiln_sub_group_word(uint word, uint lane) {
  return KILN_SHUFFLE_WORD(word, min(lane, get_sub_group_size() - 1));
}
#endif

// The lanes of this warp whose `word` is `wanted`.
KILN_INLINE uint kiln_lanes_with(uint word, uint wanted, local uint* scratch) {
  scratch[kiln_rank()] = word;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint lanes = 0;
  for (uint k = 0; k < kiln_warp_lanes(); ++k) {
    lanes |= (uint)(scratch[kiln_rank() - kiln_lane() + k] == wanted) << k;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return lanes;
}

KILN_INLINE uint kiln_ballot(bool holds, local uint* scratch) {
  return kiln_lanes_with(holds, true, scratch);
}

KILN_INLINE uint kiln_match(uint digit, uint radix, local uint* scratch) {
  return kiln_lanes_with(digit, digit, scratch);
}

#endif
