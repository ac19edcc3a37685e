// What the folds along an axis share. The shape is outers x length x inner, and each line is cut
// into `splits` parts of `span` elements. A reduction stores the fold of each part, in the shape
// outers x splits x inner. A scan starts each later part from `carry` of the one before.

#if INNER_ONE
#define START(k) (outer * length)
#define FLAT(k, column) (outer * length + (k))
#define ROW(k) outer
#define OUTER 0
#else
#define START(k) ((outer * length + (k)) * inner)
#define FLAT(k, column) (START(k) + (column))
#define ROW(k) (k)
#define OUTER outer
#endif

#define LOAD(k, column) load(FLAT(k, column), START(k), OUTER, ROW(k), 0)
#define WITH(hook, k, column, x) hook(FLAT(k, column), START(k), OUTER, ROW(k), 0, x)
#define PART(split, column) ((outer * splits + (split)) * inner + (column))

// What a scan's part starts from, if it is exclusive or not the first.
#if EXCLUSIVE && CARRIES
#define SEED(column) (split == 0 ? initial() : combine(initial(), carry(PART(split - 1, column))))
#elif EXCLUSIVE
#define SEED(column) initial()
#elif CARRIES
#define SEED(column) carry(PART(split - 1, column))
#endif
#define SEEDED (EXCLUSIVE || (CARRIES && split != 0))

// A float sum adds up each block of a line by itself, and a cascade joins the blocks. The results
// of a scan then follow `before`, the total ahead of the block, if it is `started`. Any other fold
// has one block, whose total starts from the seed.
#if SUMS
#define RESULT(before, total) (started ? combine(before, total) : total)
#else
#define RESULT(before, total) total
#endif
#define OPENS(is_first) ((is_first) && (SUMS || !SEEDED))

// Adds `value`, the element at (k, column), to `total`, which is not yet set if `fresh`.
#define ADD_UP(total, value, fresh) (total = (fresh) ? value : combine(total, value))
#if EXCLUSIVE
#define ADD(before, total, value, fresh, k, column) \
  (WITH(store, k, column, (fresh) ? before : RESULT(before, total)), ADD_UP(total, value, fresh))
#elif SCAN
#define ADD(before, total, value, fresh, k, column) \
  (ADD_UP(total, value, fresh), WITH(store, k, column, RESULT(before, total)))
#else
#define ADD(before, total, value, fresh, k, column) ADD_UP(total, value, fresh)
#endif

// For fold/stretch.cl, along a row.
#define PLACE_PARAMS long outer, long length,
#define PLACE_ARGS outer, length,
#define LOAD_AT(k) LOAD(k, 0)
#define LOAD_PACK_AT(k, values) WITH(load_pack, k, 0, values)
#define IN_FLIGHT 1
