// Runs the hook `body` on each item of a grid of width x height x depth. Without TAIL, the width is
// a whole number of packs.

kernel void launch(KILN_PARAMS long width, long height, long depth, long chunk) {
  KILN_LOCALS
  KILN_TALLIES_BEGIN(chunk * get_local_size(0) * get_local_size(1) * get_local_size(2) * TALLY_WEIGHT)
#if CHUNKED
  // Each item takes `chunk` neighbours in a row, a whole number of packs.
  long i = get_global_id(0) * chunk;
  const long last = min(i + chunk, width);
#if KILN_PACK > 1
  for (; i + KILN_PACK <= last; i += KILN_PACK) body_pack(i);
#endif
#if KILN_PACK == 1 || TAIL
  for (; i < last; ++i) body(i);
#endif
#elif ROUNDED
  const long i = get_global_id(0) * KILN_PACK;
  if (i < width && get_global_id(1) < height && get_global_id(2) < depth) {
#if KILN_PACK > 1
    body_pack(i);
#else
    body(i);
#endif
  }
#else
  body(get_global_id(0));
#endif
  KILN_TALLIES_END
}
