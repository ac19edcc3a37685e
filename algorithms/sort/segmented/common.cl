// What both forms of a segmented sort share. It is the merge sort, with one more hook:
//   long offset(long s), whose values were checked.
//
// The positions are cut into windows, and the short segments that start in one are sorted together.
// A long segment is cut into tiles from its own start, each a Piece, and is merged as if it were the
// whole range: a Piece has the `first` position and the `length` of its segment, and its own `tile`
// there. Follows merge/common.cl.

// firsts[w] is the first segment that starts in window w or later.
kernel void find_windows(KILN_PARAMS long segments, long origin, long window, long windows,
                         global long* firsts) {
  const long w = get_global_id(0);
  long low = 0;
  for (long high = segments; low < high;) {
    const long middle = (low + high) / 2;
    const bool earlier = offset(middle) < origin + w * window;
    low = earlier ? middle + 1 : low;
    high = earlier ? high : middle;
  }
  if (w <= windows) firsts[w] = low;
}

// Whether the segment lies in the spare arrays before a pass, so that its last one ends at home.
KILN_INLINE bool is_in_spare(Piece piece, uint pass) {
  return (64 - clz((ulong)(piece.length - 1) / TILE) - pass) & 1;
}

KILN_INLINE MergeIo io_of_piece(Arrays arrays, Piece piece, uint pass) {
  const bool from_spare = is_in_spare(piece, pass);
  return io_between(pairs_from(side_of(arrays, from_spare), piece.first),
                    pairs_from(side_of(arrays, !from_spare), piece.first));
}

// One work-item for each of the first `count` pieces.
kernel void split_pieces(KILN_PARAMS ARRAY_PARAMS, global const Piece* pieces, long count, uint pass,
                         global long* splits, long token) {
  const long own = get_global_id(0);
  if (own >= count) return;
  const Piece piece = pieces[own];
  split_tile(KILN_ARGS io_of_piece(arrays_of(ARRAY_ARGS), piece, pass), piece.tile, 1L << pass,
             piece.length, splits + own - piece.tile, token);
}

// One group for each piece.
kernel KILN_LIMITED_GROUP(GROUP) void merge_pieces(KILN_PARAMS ARRAY_PARAMS, global const Piece* pieces,
                                                   uint pass, global const long* splits, long token) {
  const long own = get_group_id(0);
  const Piece piece = pieces[own];
  const MergeIo io = io_of_piece(arrays_of(ARRAY_ARGS), piece, pass);
  const Stretch part =
      stretch_of_tile(piece.tile, 1L << pass, piece.length, splits + own - piece.tile, token);
#if ON_GPU
  local Shared s;
  merge_tile(KILN_ARGS io, &s, part);
#else
  merge_stretch(KILN_ARGS io, part);
#endif
}
