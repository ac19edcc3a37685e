// What a scan carries between tiles. Its hooks:
//   Acc load(long i);  Acc combine(Acc, Acc);  void store(long i, Acc);  Acc initial(), if SEEDED.
// An EXCLUSIVE scan is always SEEDED.

typedef Acc Carry;
#define CARRY_COMBINE(a, b) combine(a, b)
typedef Acc Partial;
#define PARTIAL_COMBINE(a, b) combine(a, b)
#if SEEDED
#define CARRY_SEED initial()
#endif
