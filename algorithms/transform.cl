// Runs the hook `body` on each index below n.

#if CHUNKED

// Each item takes `chunk` neighbouring elements, a whole number of packs.
kernel void transform(KILN_PARAMS long chunk, long n) {
  long i = get_global_id(0) * chunk;
  const long last = min(i + chunk, n);
#if KILN_PACK > 1
  for (; i + KILN_PACK <= last; i += KILN_PACK) body_pack(i);
#endif
  for (; i < last; ++i) body(i);
}

#else

// Each item takes one pack, from `first` on.
kernel void transform(KILN_PARAMS long first, long n) {
  long i = first + get_global_id(0) * KILN_PACK;
#if KILN_PACK > 1
  if (i + KILN_PACK <= n) {
    body_pack(i);
  } else {
#pragma unroll 1
    for (; i < n; ++i) body(i);
  }
#else
  if (i < n) body(i);
#endif
}

#endif
