// Divides integer lanes by one scalar, through a multiplier that is worked out once (the method of
// Granlund and Montgomery). CPUs have no vector division. WIDE(x) names x for the number of lanes.
// KILN_DIVIDER says whether the functions are inlined.

KILN_DIVIDER WIDE(uint) WIDE(kiln_divide_uint)(WIDE(uint) n, uint d) {
  const uint bits = 32 - clz(d - 1);
  const uint multiplier = (((1ul << bits) - d) << 32) / d + 1;
  const WIDE(uint) high = WIDE(convert_uint)(WIDE(convert_ulong)(n) * multiplier >> 32);
  return (high + ((n - high) >> min(bits, 1u))) >> (max(bits, 1u) - 1);
}

// Most 8-byte numbers are indices, which fit in four.
KILN_DIVIDER WIDE(ulong) WIDE(kiln_divide_ulong)(WIDE(ulong) n, ulong d) {
  if (!WIDE(kiln_any)(WIDE(convert_uint)((n | d) >> 32) != 0u)) {
    return WIDE(convert_ulong)(WIDE(kiln_divide_uint)(WIDE(convert_uint)(n), d));
  }
  WIDE(ulong) quotients = n;
  KILN_SELDOM for (int lane = 0; lane < vec_step(n); ++lane) KILN_LANE(ulong, quotients) /= d;
  return quotients;
}

KILN_DIVIDER WIDE(int) WIDE(kiln_divide_int)(WIDE(int) n, int d) {
  const WIDE(uint) q = WIDE(kiln_divide_uint)(abs(n), abs(d));
  return WIDE(as_int)((n ^ d) < 0 ? -q : q);
}

KILN_DIVIDER WIDE(long) WIDE(kiln_divide_long)(WIDE(long) n, long d) {
  const WIDE(ulong) q = WIDE(kiln_divide_ulong)(abs(n), abs(d));
  return WIDE(as_long)((n ^ d) < 0 ? -q : q);
}
