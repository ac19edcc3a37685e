// Follows a module's source, to describe the types that its kernels name through typedefs.
// KILN_DESCRIBE(i, T) stores the size of T at 2 * i, and after it 256 * lanes + its scalar's number
// in the host's list of kinds, or zero if T is neither a scalar nor a vector.

#define KILN_IS(T, U, lanes, kind) (__builtin_types_compatible_p(T, U) ? 256 * lanes + kind : 0)
#define KILN_IS_ANY(T, U, kind)                                                     \
  (KILN_IS(T, U, 1, kind) + KILN_IS(T, U##2, 2, kind) + KILN_IS(T, U##3, 3, kind) + \
   KILN_IS(T, U##4, 4, kind) + KILN_IS(T, U##8, 8, kind) + KILN_IS(T, U##16, 16, kind))

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KILN_IS_HALF(T) KILN_IS_ANY(T, half, 9)
#else
#define KILN_IS_HALF(T) KILN_IS(T, half, 1, 9)
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KILN_IS_DOUBLE(T) KILN_IS_ANY(T, double, 11)
#else
#define KILN_IS_DOUBLE(T) 0
#endif

#define KILN_DESCRIBE(i, T)                                                              \
  kiln_out[2 * i] = sizeof(T);                                                           \
  kiln_out[2 * i + 1] =                                                                  \
      KILN_IS(T, bool, 1, 0) + KILN_IS_ANY(T, char, 1) + KILN_IS(T, signed char, 1, 1) + \
      KILN_IS_ANY(T, uchar, 2) + KILN_IS_ANY(T, short, 3) + KILN_IS_ANY(T, ushort, 4) +  \
      KILN_IS_ANY(T, int, 5) + KILN_IS_ANY(T, uint, 6) + KILN_IS_ANY(T, long, 7) +       \
      KILN_IS_ANY(T, ulong, 8) + KILN_IS_HALF(T) + KILN_IS_ANY(T, float, 10) + KILN_IS_DOUBLE(T);

kernel void kiln_describe(global uint* kiln_out) { KILN_DESCRIPTIONS }
