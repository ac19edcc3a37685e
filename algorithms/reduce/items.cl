// How the items of a group join their totals in a reduction.

#if GROUP > 1

typedef struct {
  Acc values[KILN_GROUP_SCRATCH];
} Scratch;

// Returns to item 0 the fold of the items' totals, where each took `share` of `count` things.
KILN_INLINE Acc join_items(KILN_PARAMS Acc total, long count, long share, local Scratch* scratch) {
  const uint valid = min((count + share - 1) / share, (long)GROUP);
  return kiln_group_reduce(KILN_ARGS total, valid, scratch->values);
}

#else

typedef int Scratch;

KILN_INLINE Acc join_items(KILN_PARAMS Acc total, long count, long share, local Scratch* scratch) {
  return total;
}

#endif
