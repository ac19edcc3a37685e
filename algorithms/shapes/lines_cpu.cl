// Folds lines on a CPU. Each item takes one part of `bundle` outer places and of up to BLOCK
// neighbouring columns, and so reads memory in order. Follows lines.cl.

kernel KILN_GROUP(1) void lines(
    KILN_PARAMS long outers, long length, long inner, long splits, long span, long first_group,
    long bundle, long block) {
  const long group = first_group + get_group_id(0);
  const long blocks = (inner + block - 1) / block;
  const long left = group % blocks * block;
  const long split = group / blocks % splits;
  const long first_outer = group / blocks / splits * bundle;
  const long first = split * span;
  const long last = min(first + span, length);

  for (long outer = first_outer; outer < min(first_outer + bundle, outers); ++outer) {
    Acc values[KILN_PACK];
#if INNER_ONE && SCAN
    Acc total = KILN_ZERO(Acc);
#ifdef SEED
    if (SEEDED) total = SEED(0);
#endif
    long k = first;
    for (; k + KILN_PACK <= last; k += KILN_PACK) {
      WITH(load_pack, k, 0, values);
      ADD(total, values[0], k == first && !SEEDED, k, 0);
#pragma unroll
      for (int lane = 1; lane < KILN_PACK; ++lane) ADD(total, values[lane], false, k + lane, 0);
    }
#pragma unroll 1
    for (; k < last; ++k) {
      const Acc value = LOAD(k, 0);
      ADD(total, value, k == first && !SEEDED, k, 0);
    }

#elif INNER_ONE
    Acc total = KILN_ZERO(Acc);
    long k = first;
    if (k + KILN_PACK <= last) {
#if COMMUTATIVE
      Acc lanes[KILN_PACK];
      WITH(load_pack, k, 0, lanes);
      for (k += KILN_PACK; k + KILN_PACK <= last; k += KILN_PACK) {
        WITH(load_pack, k, 0, values);
        combine_pack(lanes, values, lanes);
      }
#ifdef KILN_FROM_PLANES
      KILN_FROM_PLANES(lanes);
#endif
      total = lanes[0];
#pragma unroll
      for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
#else
      for (; k + KILN_PACK <= last; k += KILN_PACK) {
        WITH(load_pack, k, 0, values);
        ADD(total, values[0], k == first, k, 0);
        for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, values[lane]);
      }
#endif
    }
#pragma unroll 1
    for (; k < last; ++k) {
      const Acc value = LOAD(k, 0);
      ADD(total, value, k == first, k, 0);
    }
    store(PART(split, 0), total);

#else
    Acc totals[BLOCK] __attribute__((aligned(128)));
    const long count = min(block, inner - left);
#ifdef SEED
    for (long c = 0; SEEDED && c < count; ++c) totals[c] = SEED(left + c);
#endif
    for (long k = first; k < last; ++k) {
      const bool fresh = k == first && !SEEDED;
#if !SCAN && UNROLL > 1
      // Four rows at a time touch the totals less, and keep more loads in flight.
      if (!fresh && k + 4 <= last && count % KILN_PACK == 0) {
        for (long c = 0; c < count; c += KILN_PACK) {
#pragma unroll
          for (int row = 0; row < 4; ++row) {
            WITH(load_pack, k + row, left + c, values);
            combine_pack(totals + c, values, totals + c);
          }
        }
        k += 3;
        continue;
      }
#endif
      long c = 0;
      for (; c + KILN_PACK <= count; c += KILN_PACK) {
        if (fresh) {
          WITH(load_pack, k, left + c, totals + c);
        } else {
          WITH(load_pack, k, left + c, values);
#if EXCLUSIVE
          WITH(store_pack, k, left + c, totals + c);
#endif
          combine_pack(totals + c, values, totals + c);
        }
#if SCAN && !EXCLUSIVE
        WITH(store_pack, k, left + c, totals + c);
#endif
      }
#pragma unroll 1
      for (; c < count; ++c) {
        const Acc value = LOAD(k, left + c);
        ADD(totals[c], value, fresh, k, left + c);
      }
    }
#if !SCAN
    for (long c = 0; c < count; ++c) store(PART(split, left + c), totals[c]);
#endif
#endif
  }
}
