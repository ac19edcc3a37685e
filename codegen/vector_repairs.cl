// The math functions whose vector forms PoCL gets wrong for some mixes of lanes. WIDE(x) names x
// for the number of lanes.

// One lane beyond 2^23 spoils the small ones, so far and near lanes never share a call.
KILN_INLINE WIDE(float) WIDE(kiln_tan_float)(WIDE(float) x) {
  const WIDE(int) far = fabs(x) > 6000.0f;
  const WIDE(float) y = tan(far ? (WIDE(float))(0.0f) : x);
  if (any(far)) return far ? tan(far ? x : (WIDE(float))(1e7f)) : y;
  return y;
}

// A subnormal result may be rounded wrongly.
KILN_INLINE WIDE(float) WIDE(kiln_ldexp_float)(WIDE(float) x, WIDE(int) n) {
  WIDE(float) y = ldexp(x, n);
  if (!any(fabs(y) <= FLT_MIN & x != 0.0f)) return y;
  for (int k = 0; k < vec_step(x); ++k) {
    ((private float*)&y)[k] = ldexp(((private float*)&x)[k], ((private int*)&n)[k]);
  }
  return y;
}

#ifdef cl_khr_fp64
// With AVX-512, the forms of eight lanes mix their lanes up, or never return. Those of four hold.
#define KILN_IN_FOURS(name)                                                             \
  KILN_INLINE WIDE(double) WIDE(kiln_##name##_double)(WIDE(double) a, WIDE(double) b) { \
    if (vec_step(a) <= 4) return name(a, b);                                            \
    for (int k = 0; k < vec_step(a) / 4; ++k) {                                         \
      const double4 y = name(vload4(k, (private double*)&a), vload4(k, (private double*)&b)); \
      vstore4(y, k, (private double*)&a);                                               \
    }                                                                                   \
    return a;                                                                           \
  }
KILN_IN_FOURS(fmod)
KILN_IN_FOURS(pow)
KILN_IN_FOURS(remainder)
#undef KILN_IN_FOURS
#endif
