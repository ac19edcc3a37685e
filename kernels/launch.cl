// Runs the hook `body` on each item of a grid of width x height x depth. Without TAIL, the width is
// a whole number of packs. With DEPTH, it follows share.cl.

kernel void launch(KILN_PARAMS long width, long height, long depth, long chunk) {
  KILN_LOCALS
  KILN_TALLIES_BEGIN(chunk * get_local_size(0) * get_local_size(1) * get_local_size(2) * TALLY_WEIGHT)
#if CHUNKED
  // Each item takes `chunk` neighbours in a row, a whole number of packs.
  long i = get_global_id(0) * chunk;
  const long last = min(i + chunk, width);
#if KILN_PACK > 1
  for (; i + KILN_PACK <= last; i += KILN_PACK) body_pack(i);
  KILN_SELDOM for (; TAIL && i < last; ++i) body(i);
#else
  for (; i < last; ++i) body(i);
#endif
#elif ROUNDED
  const long y = get_global_id(1), z = get_global_id(2);
#ifdef DEPTH
  if (y < height && z < depth) {
    run_share(KILN_ARGS 0, width,
              y >= MARGIN_Y && y < height - MARGIN_Y && z >= MARGIN_Z && z < depth - MARGIN_Z);
  }
#else
  if (get_global_id(0) < width && y < height && z < depth) body(get_global_id(0));
#endif
#else
  body(get_global_id(0));
#endif
  KILN_TALLIES_END
}
