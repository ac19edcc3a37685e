// What the by-key skeleton carries between tiles, and its step. A head starts a run of equal keys.
// Its hooks:
//   Key load_key(long i);  bool same_key(Key previous, Key);
//   Acc load(long i);  Acc combine(Acc, Acc);  void store(long, Acc);
//   Acc initial(), if EXCLUSIVE;  void store_key(long run, Key), if REDUCE.
// With REDUCE, `store` receives the total of each run; else the prefix of each element.

typedef struct {
  ulong heads;  // First, where the host looks for the count.
  Acc value;    // Of the elements since the last head.
} Carry;

// A Carry within one tile.
typedef struct {
  uint heads;
  Acc value;
} Partial;

#define DEFINE_JOIN(name, Type)                             \
  KILN_INLINE Type name(KILN_PARAMS Type a, Type b) {                   \
    if (b.heads == 0) b.value = combine(a.value, b.value);  \
    b.heads += a.heads;                                     \
    return b;                                               \
  }
DEFINE_JOIN(join_carries, Carry)
DEFINE_JOIN(join_partials, Partial)

#define CARRY_COMBINE(a, b) join_carries(KILN_ARGS a, b)
#define CARRY_COUNT(carry) (carry).heads
#define GROUP_VALUE Partial
#define GROUP_COMBINE(a, b) join_partials(KILN_ARGS a, b)

// The value that a run has after its head.
KILN_INLINE Acc open_run(KILN_PARAMS Acc value) {
#if EXCLUSIVE
  return combine(initial(), value);
#else
  return value;
#endif
}

// Moves `*carry` past element i, and returns that element's prefix. A reduction writes each run's
// total when the next one starts.
KILN_INLINE Acc pass_element(KILN_PARAMS Carry* carry, bool head, Key key,
                                                Acc value, bool write) {
  Acc before = carry->value;
#if REDUCE
  if (head && write) {
    if (carry->heads != 0) store(carry->heads - 1, before);
    store_key(carry->heads, key);
  }
#elif EXCLUSIVE
  if (head) before = initial();
#endif
  carry->heads += head;
  carry->value = head ? open_run(KILN_ARGS value) : combine(before, value);
  return EXCLUSIVE ? before : carry->value;
}
