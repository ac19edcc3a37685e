// Runs the hook `body` on each item of a grid of width x height x depth.

kernel void launch(KILN_PARAMS long width, long height, long depth, long chunk) {
  KILN_LOCALS
#if CHUNKED
  // Each item takes `chunk` neighbours in a row, a whole number of packs.
  long i = get_global_id(0) * chunk;
  const long last = min(i + chunk, width);
  for (; i + KILN_PACK <= last; i += KILN_PACK) body_pack(i);
  for (; i < last; ++i) body(i);
#elif ROUNDED
  if (get_global_id(0) < width && get_global_id(1) < height && get_global_id(2) < depth) {
    body(get_global_id(0));
  }
#else
  body(get_global_id(0));
#endif
}
