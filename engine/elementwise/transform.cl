// Runs the hook `body` on each index below n. Without TAIL, n is a whole number of packs.

#if CHUNKED

// Each group takes `chunk` neighbouring elements, a whole number of packs. On a CPU it is one item.
kernel void transform(KILN_PARAMS long chunk, long n) {
  KILN_TALLIES_BEGIN(min(chunk, n) * TALLY_WEIGHT)
  const long last = min((long)(get_group_id(0) + 1) * chunk, n);
  const long step = (GPU ? get_local_size(0) : 1) * KILN_PACK;
  long i = get_group_id(0) * chunk + get_local_id(0) * KILN_PACK;
#if KILN_PACK > 1
  for (; i + KILN_PACK <= last; i += step) body_pack(i);
#if TAIL
  KILN_SELDOM for (; i < last; ++i) body(i);
#endif
#else
  for (; i < last; i += step) body(i);
#endif
  KILN_TALLIES_END
}

#else

// Follows share.cl.
kernel void transform(KILN_PARAMS long first, long n) { run_share(KILN_ARGS first, n, true); }

#endif
