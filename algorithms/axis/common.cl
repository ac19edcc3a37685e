// What the folds along an axis share. The shape is outers x length x inner, and each line is cut
// into `splits` parts of `span` elements. A reduction stores the fold of each part, in the shape
// outers x splits x inner. A scan starts each later part from `carry` of the one before.

// The part number `split` of the lines at one outer place. An element of it is at (k, column).
typedef struct {
  long outer, length, inner, splits, split;
} Part;

// The hooks take a place as `Walk` gives it: the flat index, that of its row's start, and the outer
// place and row. A line whose elements are neighbours is a row.
typedef struct {
  long flat, start, outer, row;
} Place;

KILN_INLINE Place place_of(Part part, long k, long column) {
#if INNER_ONE
  const long start = part.outer * part.length;
  return (Place){start + k, start, 0, part.outer};
#else
  const long start = (part.outer * part.length + k) * part.inner;
  return (Place){start + column, start, part.outer, k};
#endif
}

KILN_INLINE Acc load_at(KILN_PARAMS Part part, long k, long column) {
  const Place at = place_of(part, k, column);
  return load(at.flat, at.start, at.outer, at.row, 0);
}

KILN_INLINE void load_pack_at(KILN_PARAMS Part part, long k, long column, Acc* values) {
  const Place at = place_of(part, k, column);
  load_pack(at.flat, at.start, at.outer, at.row, 0, values);
}

// Where the total of the part number `split` lies.
KILN_INLINE long total_index(Part part, long split, long column) {
  return (part.outer * part.splits + split) * part.inner + column;
}

// Whether the part starts from a seed: in a scan, if that is exclusive or the part is not the first.
KILN_INLINE bool is_seeded(Part part) { return EXCLUSIVE || (CARRIES && part.split != 0); }

KILN_INLINE Acc seed_of(KILN_PARAMS Part part, long column) {
#if EXCLUSIVE && CARRIES
  if (part.split == 0) return initial();
  return combine(initial(), carry(total_index(part, part.split - 1, column)));
#elif EXCLUSIVE
  return initial();
#elif CARRIES
  return carry(total_index(part, part.split - 1, column));
#else
  return KILN_ZERO(Acc);
#endif
}

// A float sum adds up each block of a line by itself, and a cascade joins the blocks. Any other fold
// has one block, whose total starts from the seed. This says whether a block's total starts empty.
KILN_INLINE bool opens_empty(Part part) { return SUMS || !is_seeded(part); }

// `total` is not yet set if `fresh`.
KILN_INLINE Acc add_up(KILN_PARAMS Acc total, Acc value, bool fresh) {
  return fresh ? value : combine(total, value);
}

#if SCAN

KILN_INLINE void store_at(KILN_PARAMS Part part, long k, long column, Acc value) {
  const Place at = place_of(part, k, column);
  store(at.flat, at.start, at.outer, at.row, 0, value);
}

// The results of a float sum follow `*before`, the total ahead of their block, if it is `started`.
KILN_INLINE Acc scanned(KILN_PARAMS const Acc* before, bool started, Acc total) {
  return SUMS && started ? combine(*before, total) : total;
}

#endif

// Returns `total` followed by `value`, the element at (k, column), whose result a scan stores.
KILN_INLINE Acc add_element(KILN_PARAMS Part part, long k, long column, const Acc* before,
                            bool started, Acc total, Acc value, bool fresh) {
#if EXCLUSIVE
  store_at(KILN_ARGS part, k, column,
           SUMS && fresh ? *before : scanned(KILN_ARGS before, started, total));
#endif
  total = add_up(KILN_ARGS total, value, fresh);
#if SCAN && !EXCLUSIVE
  store_at(KILN_ARGS part, k, column, scanned(KILN_ARGS before, started, total));
#endif
  return total;
}

// For the primitive fold_stretch, along a row.
#define PLACE_PARAMS Part part,
#define PLACE_ARGS part,
#define LOAD_AT(k) load_at(KILN_ARGS part, k, 0)
#define LOAD_PACK_AT(k, values) load_pack_at(KILN_ARGS part, k, 0, values)
#define IN_FLIGHT 1
