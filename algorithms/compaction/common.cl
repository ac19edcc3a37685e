// What a compaction carries between tiles: how many elements were kept. Its hooks:
//   Item load(long i);  Out value(Item);  void store(long j, Out);
//   bool keep(Item), or with NEIGHBOURS bool repeats(Item previous, Item);
//   void store_rejected(long j, Out), if REJECTS.
// `value` runs only on elements that are stored.

typedef Item Loaded;

typedef ulong Carry;
#define CARRY_COMBINE(a, b) ((a) + (b))
#define CARRY_COUNT(carry) (carry)
#define CARRY_SEED 0

typedef TileCount Partial;
#define PARTIAL_COMBINE(a, b) ((a) + (b))

// `previous` is the element before `item`, unless that is the first of all.
KILN_INLINE bool is_kept(KILN_PARAMS bool is_first, Item previous, Item item) {
#if NEIGHBOURS
  return is_first || !repeats(previous, item);
#else
  return keep(item);
#endif
}
