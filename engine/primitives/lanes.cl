// What the group primitives share: an item's place in its group, and exchange between lanes.
//
// A group has GROUP items, a power of two. It is cut into runs of RUN consecutive items: a warp
// under KILN_PTX, a sub-group under KILN_SUB_GROUPS, and a stretch that one item walks under
// KILN_LOCAL_MEMORY. Every item of a group must reach each call of a primitive. Each primitive ends
// on a barrier, so its scratch, of GROUP_SCRATCH values, is free again when it returns.

// The primitives work on Acc with the hook `combine`, unless a skeleton defines these two first.
#ifndef GROUP_VALUE
#define GROUP_VALUE Acc
#define GROUP_COMBINE(a, b) combine(a, b)
#endif

#if KILN_PTX

#define RUN (GROUP < 32 ? GROUP : 32u)
#define GROUP_SCRATCH (GROUP / RUN)
#define RUN_MASK (0xffffffffu >> (32 - RUN))

uint group_item(void) { return get_local_id(0); }

// The word that another lane of this run holds. A lane that does not exist gives any value.
uint word_of_lane(uint word, uint lane) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
               : "=r"(result)
               : "r"(word), "r"(lane), "r"(RUN_MASK));
  return result;
}

#elif KILN_SUB_GROUPS

#define RUN get_max_sub_group_size()
#define GROUP_SCRATCH GROUP

// OpenCL does not say which items make a sub-group, so the order is the sub-groups' own.
uint group_item(void) { return get_sub_group_id() * RUN + get_sub_group_local_id(); }

uint word_of_lane(uint word, uint lane) {
  return sub_group_shuffle(word, min(lane, get_sub_group_size() - 1));
}

#else

// Odd, so that the walking items meet in no bank.
#define RUN 15u
#define GROUP_SCRATCH GROUP

uint group_item(void) { return get_local_id(0); }

#endif

// Makes this item's earlier accesses to global memory visible to other groups before its later ones.
#if KILN_PTX
#define device_fence() __asm__ volatile("membar.gl;" : : : "memory")
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// By one item. Counts its group as done, and says whether it is the last, which then sees what the
// others stored. Stores by the group's other items need a barrier first. The count goes back to zero
// for the next launch.
bool finishes_last(global uint* done) {
  device_fence();
  const bool last = atomic_inc(done) == get_num_groups(0) - 1;
  device_fence();
  if (last) *done = 0;
  return last;
}

#if !KILN_LOCAL_MEMORY
// Replaces `variable`, of any type, by the one that `lane` holds.
#define TAKE_FROM_LANE(Type, variable, lane)                            \
  do {                                                                  \
    union {                                                             \
      uint words[(sizeof(Type) + 3) / 4];                               \
      Type value;                                                       \
    } parcel = {{0}};                                                   \
    parcel.value = variable;                                            \
    _Pragma("unroll") for (uint w = 0; w < (sizeof(Type) + 3) / 4; ++w) \
        parcel.words[w] = word_of_lane(parcel.words[w], lane);          \
    variable = parcel.value;                                            \
  } while (0)
#endif
