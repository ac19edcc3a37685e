// Stores what it loads at each place of a shape of OUTERS x ROWS x WIDTH, on a GPU, where every size
// is a constant. Inside the box, each item takes a block: a pack of neighbours in each of DEPTH
// neighbouring planes, or rows. A stencil's loads that they have in common are made once. The first
// BORDER_GROUPS take the rest of the shape, one place for each item, so that no warp runs both forms.

#if !EDGES
#define load load_inner
#endif
// With INSIDE, the box has hooks of its own.
#if !INSIDE
#define box_load_pack load_inner_pack
#define box_store_pack store_pack
#endif

#define BOX_OUTERS (OUTER_HIGH - OUTER_LOW)
#define BOX_ROWS (ROW_HIGH - ROW_LOW)
#define BOX_WIDTH (COLUMN_HIGH - COLUMN_LOW)

KILN_INLINE long shape_row_start(long outer, long row) { return (outer * ROWS + row) * WIDTH; }

// The coordinate number `k` among those that lie outside the box.
KILN_INLINE uint outside(uint k, uint low, uint length) { return k < low ? k : k + length; }

// The border is the planes outside the box, then the rows in its planes, then the ends of its rows.
KILN_INLINE void run_border(KILN_PARAMS uint k) {
  const uint in_planes = (uint)(OUTERS - BOX_OUTERS) * ROWS * WIDTH;
  const uint in_rows = (uint)BOX_OUTERS * (ROWS - BOX_ROWS) * WIDTH;
  const uint in_ends = (uint)BOX_OUTERS * BOX_ROWS * (WIDTH - BOX_WIDTH);
  uint outer, row, column = k % WIDTH;
  if (k < in_planes) {
    outer = outside(k / WIDTH / ROWS, OUTER_LOW, BOX_OUTERS);
    row = k / WIDTH % ROWS;
  } else if (k - in_planes < in_rows) {
    const uint line = (k - in_planes) / WIDTH, lines = max(ROWS - BOX_ROWS, 1);
    outer = OUTER_LOW + line / lines;
    row = outside(line % lines, ROW_LOW, BOX_ROWS);
  } else {
    const uint end = k - in_planes - in_rows, ends = max(WIDTH - BOX_WIDTH, 1);
    if (end >= in_ends) return;
    outer = OUTER_LOW + end / ends / BOX_ROWS;
    row = ROW_LOW + end / ends % BOX_ROWS;
    column = outside(end % ends, COLUMN_LOW, BOX_WIDTH);
  }
  const long start = shape_row_start(outer, row);
  const Item value = load(start + column, start, outer, row, 0);
  store(start + column, start, outer, row, 0, value);
}

// The items of a group stand in rows of SPAN. ACROSS groups cover a row, and DOWN of those a plane.
kernel KILN_GROUP(GROUP) void blocks(KILN_PARAMS uint unused) {
  const uint item = get_local_id(0);
#if BORDER_GROUPS > 0
  if (get_group_id(0) < BORDER_GROUPS) {
    run_border(KILN_ARGS get_global_id(0));
    return;
  }
#endif
  const uint tile = get_group_id(0) - BORDER_GROUPS;
  const uint column = (tile % ACROSS * SPAN + item % SPAN) * KILN_PACK;
  const uint line = tile / ACROSS % DOWN * (GROUP / SPAN) + item / SPAN;
  const uint row = ROW_LOW + line * (THROUGH_PLANES ? 1 : DEPTH);
  const uint outer = OUTER_LOW + tile / ACROSS / DOWN * (THROUGH_PLANES ? DEPTH : 1);
  if (column - COLUMN_LOW >= BOX_WIDTH || row >= ROW_HIGH) return;
  const long first = shape_row_start(outer, row);
#pragma unroll
  for (int e = 0; e < DEPTH; ++e) {
    const long planes = THROUGH_PLANES ? e : 0, rows = THROUGH_PLANES ? 0 : e;
    const long start = first + shape_row_start(planes, rows);
    const long i = first + column + shape_row_start(planes, rows);
    Item values[KILN_PACK];
    box_load_pack(i, start, outer + planes, row + rows, 0, values);
    box_store_pack(i, start, outer + planes, row + rows, 0, values);
  }
}
