// How a launch of many steps finds their arguments. The table starts with CONTROL_WORDS zeros, and
// the place of each step's row. A row has STEP_WORDS: the stage, its number of elements, the bits of
// the stage's SLOTS slots, and for each of its SPANS resources a byte offset above the number of a memory.
//
// A stage's slots are numbered from SLOT0 and its resources from SPAN0. KILN_UNPACK declares those of
// all stages, so the others get zeros.

typedef global uchar* Memory;

// The first memory holds what begins and ends within the launch.
#define EACH_MEMORY(visit)                                                                     \
  visit(0) visit(1) visit(2) visit(3) visit(4) visit(5) visit(6) visit(7) visit(8) visit(9) \
  visit(10) visit(11) visit(12) visit(13) visit(14) visit(15) visit(16)
#define MEMORY_PARAM(k) , Memory memory##k
#define COUNT_MEMORY(k) +1
#define LIST_MEMORY(k) memories[k] = memory##k;
#define MEMORIES (0 EACH_MEMORY(COUNT_MEMORY))

// Where the present step's words and the list of memories lie.
#if GPU
#define STEP_SPACE local
#else
#define STEP_SPACE private
#endif
#define STEP_PARAMS STEP_SPACE const ulong* words, STEP_SPACE const Memory* memories
#define STEP_ARGS words, memories

#define OWN_WORD(k, first, count, skipped) \
  ((uint)((k) - (first)) < (count) ? words[HEADER_WORDS + (skipped) + (k) - (first)] : 0)
#define SLOT_BITS(k) OWN_WORD(k, SLOT0, SLOTS, 0)
#define ELEMENTS_OF(k) elements_at(memories, OWN_WORD(k, SPAN0, SPANS, SLOTS))
#define HIDDEN_ZERO (words[0] >> 32)

KILN_INLINE global void* elements_at(STEP_SPACE const Memory* memories, ulong word) {
  return memories[word % (1 << MEMORY_BITS)] + (word >> MEMORY_BITS);
}

KILN_INLINE global const ulong* row_of(global const ulong* table, uint number) {
  return table + table[CONTROL_WORDS + number];
}

KILN_INLINE void read_row(global const ulong* row, STEP_SPACE ulong* words) {
  for (uint w = get_local_id(0); w < STEP_WORDS; w += GROUP) words[w] = row[w];
}

// On a GPU, the accumulator of any stage.
#define TOTAL_MEMBER(k) Acc##k of##k;
typedef union {
  uchar none;
  EACH_FOLDING_STAGE(TOTAL_MEMBER)
} Total;
