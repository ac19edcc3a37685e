// The first step of a segmented sort on a CPU. Follows common.cl and merge/cpu_sort.cl.

// One work-item for each window, and then one for each piece. A window's segments that have more
// than `longest` keys are left alone.
kernel void sort_windows(KILN_PARAMS ARRAY_PARAMS, global const long* firsts, long windows,
                         long longest, global const Piece* pieces) {
  const Arrays arrays = arrays_of(ARRAY_ARGS);
  const long own = get_global_id(0);
  const bool is_piece = own >= windows;
  Piece piece = KILN_ZERO(Piece);
  if (is_piece) piece = pieces[own - windows];
  const long last = is_piece ? 1 : firsts[own + 1];
  for (long s = is_piece ? 0 : firsts[own]; s < last; ++s) {
    const long base = is_piece ? piece.first + piece.tile * TILE : offset(s);
    const long count = is_piece ? min(piece.length - piece.tile * TILE, (long)TILE) : offset(s + 1) - base;
    if (is_piece || (count > 1 && count <= longest)) {
      sort_stretch(KILN_ARGS arrays, base, count, is_piece && is_in_spare(piece, 0));
    }
  }
}
