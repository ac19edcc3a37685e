// What the by-key skeleton carries between tiles, and its step. A head starts a run of equal keys.
// Its hooks:
//   Key load_key(long i);  bool same_key(Key previous, Key);
//   Acc load(long i);  Acc combine(Acc, Acc);  void store(long, Acc);
//   Acc initial(), if EXCLUSIVE;  void store_key(long run, Key), if REDUCE.
// With REDUCE, `store` receives the total of each run; else the prefix of each element.

typedef Acc Loaded;

// Padding would be copied through the stack, so these two structs avoid it for the usual types. Where
// it is less than a word, a compiler may never finish, so those bytes are a member.
#if SPARE_BYTES > 0
#define SPARE_MEMBER uchar spare[SPARE_BYTES];
#else
#define SPARE_MEMBER
#endif

typedef struct {
  uint heads_low, heads_high;  // First, where the host looks for the count.
  Acc value;                   // Of the elements since the last head.
  SPARE_MEMBER
} Carry;

// A Carry within one tile.
typedef struct {
  TileCount heads;
  Acc value;
  SPARE_MEMBER
} Partial;

#define CARRY_COUNT(carry) upsample((carry).heads_high, (carry).heads_low)

KILN_INLINE Carry make_carry(ulong heads, Acc value) {
  const Carry carry = {(uint)heads, (uint)(heads >> 32), value};
  return carry;
}

KILN_INLINE Carry join_carries(KILN_PARAMS Carry a, Carry b) {
  if (CARRY_COUNT(b) == 0) b.value = combine(a.value, b.value);
  return make_carry(CARRY_COUNT(a) + CARRY_COUNT(b), b.value);
}

KILN_INLINE Partial join_partials(KILN_PARAMS Partial a, Partial b) {
  if ((uint)b.heads == 0) b.value = combine(a.value, b.value);
  b.heads = (uint)(a.heads + b.heads);
  return b;
}

#define CARRY_COMBINE(a, b) join_carries(KILN_ARGS a, b)
#define PARTIAL_COMBINE(a, b) join_partials(KILN_ARGS a, b)

// The value that a run has after its head.
KILN_INLINE Acc open_run(KILN_PARAMS Acc value) {
#if EXCLUSIVE
  return combine(initial(), value);
#else
  return value;
#endif
}

// Moves `*running` past an element, and returns that element's result in a scan.
KILN_INLINE Acc pass_element(KILN_PARAMS Acc* running, bool head, Acc value) {
  Acc before = *running;
#if EXCLUSIVE
  if (head) before = initial();
#endif
  *running = head ? open_run(KILN_ARGS value) : combine(before, value);
  return EXCLUSIVE ? before : *running;
}
