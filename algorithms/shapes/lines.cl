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

// Adds `value`, the element at (k, column), to `total`, which is not yet set if `fresh`.
#if EXCLUSIVE
#define ADD(total, value, fresh, k, column) \
  (WITH(store, k, column, total), total = combine(total, value))
#elif SCAN
#define ADD(total, value, fresh, k, column) \
  (total = (fresh) ? value : combine(total, value), WITH(store, k, column, total))
#else
#define ADD(total, value, fresh, k, column) (total = (fresh) ? value : combine(total, value))
#endif
