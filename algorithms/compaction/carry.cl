// What a compaction carries between tiles: how many elements were kept. Its hooks:
//   Item load(long i);  Out value(Item);  void store(long j, Out);
//   bool keep(Item), or with NEIGHBOURS bool repeats(Item previous, Item);
//   void store_rejected(long j, Out), if REJECTS.
// `value` runs only on elements that are stored.

typedef ulong Carry;
#define CARRY_COMBINE(a, b) ((a) + (b))
#define CARRY_COUNT(carry) (carry)
#define CARRY_SEED 0

typedef uint Partial;
#define PARTIAL_COMBINE(a, b) ((a) + (b))

#if NEIGHBOURS
#define IS_KEPT(is_first, previous, item) ((is_first) || !repeats(previous, item))
#else
#define IS_KEPT(is_first, previous, item) keep(item)
#endif
