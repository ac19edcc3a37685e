// What a kernel must do differently for one driver's compiler than for another's.

// With a required group size, NVIDIA's assembler ignores a limit on registers.
#if KILN_PTX
#define KILN_LIMITED_GROUP(items)
#else
#define KILN_LIMITED_GROUP(items) KILN_GROUP(items)
#endif

// Drivers that emulate barriers take very long to build a large kernel, and gain nothing from it.
#if KILN_REPEATS_CODE
#define KILN_UNROLL _Pragma("unroll")
#else
#define KILN_UNROLL
#endif

KILN_INLINE uint kiln_opaque(uint word) {
#if KILN_PTX
  __asm__ volatile("" : "+r"(word));
#endif
  return word;
}

// A warp whose lanes have left a loop around an atomic at different times may stay apart.
KILN_INLINE void kiln_converge(uint group) {
#if KILN_PTX
  __asm__ volatile("bar.warp.sync %0;" : : "r"(0xffffffffu >> (32 - min(group, 32u))));
#endif
}
