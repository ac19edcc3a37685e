// Merges on a CPU: each work-item makes one tile of results.
//
// Follows merge/common.cl.

// Leaves the elements of `s` in the order in which they came.
KILN_INLINE void pass_through(KILN_PARAMS MergeIo io, Stretch s) {
  for (long i = s.first; i < s.first_end; ++i) put(KILN_ARGS io, s.out + i - s.first, false, i, first_key_at(KILN_ARGS io, i));
  s.out += s.first_end - s.first;
  for (long i = s.second; i < s.second_end; ++i) put(KILN_ARGS io, s.out + i - s.second, true, i, second_key_at(KILN_ARGS io, i));
}

// Merges without branches, and from both ends at once, since each step waits for the last one's
// comparison. As many steps as the shorter run has keys can exhaust neither, so no step checks
// bounds. The two ends can only cross if `less` is no strict order.
KILN_INLINE void merge_stretch(KILN_PARAMS MergeIo io, Stretch whole) {
  Stretch s = whole;
  long out_end = s.out + length_of(s);
  long steps = min(s.first_end - s.first, s.second_end - s.second);
  if (steps > 16 && !less(second_key_at(KILN_ARGS io, s.second), first_key_at(KILN_ARGS io, s.first_end - 1))) steps = 0;
  while (steps > 0) {
    for (const long stop = s.out + steps; s.out < stop; ++s.out) {
      const Key a = first_key_at(KILN_ARGS io, s.first);
      const Key b = second_key_at(KILN_ARGS io, s.second);
      const Key last_a = first_key_at(KILN_ARGS io, s.first_end - 1);
      const Key last_b = second_key_at(KILN_ARGS io, s.second_end - 1);
      const bool b_leads = less(b, a);
      const bool a_trails = less(last_b, last_a);
      put(KILN_ARGS io, s.out, b_leads, b_leads ? s.second : s.first, b_leads ? b : a);
      --out_end;
      put(KILN_ARGS io, out_end, !a_trails, (a_trails ? s.first_end : s.second_end) - 1,
           a_trails ? last_a : last_b);
      s.first += !b_leads;
      s.second += b_leads;
      s.first_end -= a_trails;
      s.second_end -= !a_trails;
    }
    steps = min(s.first_end - s.first, s.second_end - s.second);
  }
  if (steps < 0) s = whole;
  pass_through(KILN_ARGS io, s);
}

#if !SEGMENTED

// One work-item for each tile. `few` matters only to a GPU.
kernel void merge_split(KILN_PARAMS MERGE_PARAMS, global long* splits, long token, uint few) {
  split_tile(KILN_ARGS io_of(MERGE_ARGS), get_global_id(0), width, n, splits, token);
}

// One work-item for each tile.
kernel void merge_tiles(KILN_PARAMS MERGE_PARAMS, const global long* splits, long token) {
  const MergeIo io = io_of(MERGE_ARGS);
  merge_stretch(KILN_ARGS io, stretch_of_tile(get_global_id(0), width, n, splits, token));
}

#endif
