// exp, log, sin, cos and erfc of floats without branches or tables, for drivers whose own are slow.
// They keep OpenCL's bounds, with or without fused operations. WIDE(x) names x for the number of
// lanes. The polynomials are minimax fits of the relative error.

// The integer nearest to x for |x| < 2^21, and otherwise some integer that small.
KILN_INLINE WIDE(int) WIDE(kiln_nearest)(WIDE(float) x) {
  return WIDE(as_int)(WIDE(as_uint)(x + 0x1.8p23f) << 10) >> 10;
}

KILN_INLINE WIDE(float) WIDE(kiln_exp)(WIDE(float) x) {
#pragma OPENCL FP_CONTRACT ON
  x = x < -104.0f ? (WIDE(float))(-104.0f) : x;
  x = x > 89.0f ? (WIDE(float))(89.0f) : x;
  const WIDE(int) n = WIDE(kiln_nearest)(x * M_LOG2E_F);
  const WIDE(float) k = WIDE(convert_float)(n);
  const WIDE(float) r = (x - k * 0x1.62e4p-1f) - k * 0x1.7f7d1cp-20f;
  WIDE(float) p = 0.00138145511f * r + 0.00836873613f;
  p = p * r + 0.041668389f;
  p = p * r + 0.166665211f;
  p = p * r + 0.49999994f;
  p = (p * r + 1.0f) * r + 1.0f;
  // In two steps, since 2^n may be no normal float.
  const WIDE(int) first = n >> 1;
  return p * WIDE(as_float)((first + 127) << 23) * WIDE(as_float)((n - first + 127) << 23);
}

KILN_INLINE WIDE(float) WIDE(kiln_log)(WIDE(float) x) {
#pragma OPENCL FP_CONTRACT ON
  // x = (1 + f) * 2^n, with 1 + f between the square roots of a half and of two.
  const WIDE(int) bits = WIDE(as_int)(x < FLT_MIN ? x * 0x1p24f : x) & 0x7fffffff;
  const WIDE(int) n = (bits - 0x3f3504f3) >> 23;
  const WIDE(float) f = WIDE(as_float)(WIDE(as_uint)(bits) - WIDE(as_uint)(n << 23)) - 1.0f;
  const WIDE(float) k = WIDE(convert_float)(x < FLT_MIN ? n - 24 : n);
  WIDE(float) p = 0.0873222053f * f - 0.143067613f;
  p = p * f + 0.149184838f;
  p = p * f - 0.165706262f;
  p = p * f + 0.199620411f;
  p = p * f - 0.250017494f;
  p = p * f + 0.333339512f;
  p = p * f - 0.499999911f;
  WIDE(float) y = k * 0x1.62e4p-1f + (f + (p * (f * f) + k * 0x1.7f7d1cp-20f));
  y = x < INFINITY ? y : x;
  y = x == 0.0f ? (WIDE(float))(-INFINITY) : y;
  return x < 0.0f ? (WIDE(float))(NAN) : y;
}

// sin(x - q * pi / 2), negated if `flip` is odd. The parts of pi / 2 have 12 bits, so their
// products with q are exact for |x| < 6000.
KILN_INLINE WIDE(float) WIDE(kiln_reduced_sin)(WIDE(float) x, WIDE(int) q, WIDE(int) flip) {
#pragma OPENCL FP_CONTRACT ON
  const WIDE(float) k = WIDE(convert_float)(q);
  WIDE(float) r = x - k * 0x1.922p0f;
  r += k * 0x1.2aep-18f;
  r += k * 0x1.deap-31f;
  r -= k * 0x1.184698p-44f;
  const WIDE(float) s = r * r;
  WIDE(float) p = -2.38873117e-8f * s + 2.75252978e-6f;
  p = p * s - 0.00019840867f;
  p = p * s + 0.00833333097f;
  p = p * s - 0.166666672f;
  p = p * s * r + r;
  // Rounding can pass 1, which the arc functions would answer with NaN.
  p = p > 1.0f ? (WIDE(float))(1.0f) : p;
  p = p < -1.0f ? (WIDE(float))(-1.0f) : p;
  return WIDE(as_float)(WIDE(as_uint)(p) ^ WIDE(as_uint)(flip) << 31);
}

KILN_INLINE WIDE(float) WIDE(kiln_sin)(WIDE(float) x) {
  const WIDE(int) n = WIDE(kiln_nearest)(x * M_1_PI_F);
  const WIDE(float) y = x == 0.0f ? x : WIDE(kiln_reduced_sin)(x, n + n, n);
  const WIDE(int) far = fabs(x) > 6000.0f ? (WIDE(int))(-1) : 0;
  if (any(far)) return far ? sin(x) : y;
  return y;
}

KILN_INLINE WIDE(float) WIDE(kiln_cos)(WIDE(float) x) {
  const WIDE(int) n = WIDE(kiln_nearest)(x * M_1_PI_F + 0.5f);
  const WIDE(float) y = WIDE(kiln_reduced_sin)(x, n + n - 1, n);
  const WIDE(int) far = fabs(x) > 6000.0f ? (WIDE(int))(-1) : 0;
  if (any(far)) return far ? cos(x) : y;
  return y;
}

// erfc(a) = exp(-a^2) * t * p(1 - t), with t = 2 / (2 + a).
KILN_INLINE WIDE(float) WIDE(kiln_erfc)(WIDE(float) x) {
#pragma OPENCL FP_CONTRACT ON
  const WIDE(float) a = fabs(x) > 10.2f ? (WIDE(float))(10.2f) : fabs(x);
  const WIDE(float) square = a * a;
  // The exponential magnifies what rounding took from the square, so that is put back.
#if KILN_PTX
  const WIDE(float) t = native_recip(0.5f * a + 1.0f);
  const WIDE(float) lost = fma(a, a, -square);
  const WIDE(float) bell = exp(-square);
#else
  const WIDE(float) t = 1.0f / (0.5f * a + 1.0f);
  const WIDE(float) high = WIDE(as_float)(WIDE(as_uint)(a) & 0xfffff000u);
  const WIDE(float) lost = (high * high - square) + (a - high) * (a + high);
  const WIDE(float) bell = WIDE(kiln_exp)(-square);
#endif
  const WIDE(float) u = 1.0f - t;
  WIDE(float) p = -0.0588607602f * u + 0.187112585f;
  p = p * u - 0.147693008f;
  p = p * u - 0.0242568702f;
  p = p * u - 0.118457563f;
  p = p * u + 0.214749664f;
  p = p * u + 0.486242443f;
  p = p * u - 1.25675094f;
  p = (p * u + 1.0f) * t;
  const WIDE(float) y = (p - p * lost) * bell;
  return x < 0.0f ? 2.0f - y : y;
}
