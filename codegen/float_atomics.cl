// Atomic operations on floats, as compare-and-swap loops on their bits. NVIDIA adds natively.
#define KILN_SWAP_LOOP(space, Float, Bits, prefix, name, result)                        \
  KILN_INLINE Float kiln_##space##_##Float##_##name(space Float* target, Float value) { \
    volatile space Bits* const word = (volatile space Bits*)target;                     \
    Bits seen = prefix##_add(word, 0);                                                  \
    for (;;) {                                                                          \
      const Float old = as_##Float(seen);                                               \
      const Bits found = prefix##_cmpxchg(word, seen, as_##Bits(result));               \
      if (found == seen) return old;                                                    \
      seen = found;                                                                     \
    }                                                                                   \
  }

#if KILN_PTX
#define KILN_PTX_ADD_float(space, address) "atom." space ".add.f32 %0, [%1], %2;" : "=f"(old) : address, "f"(value)
#define KILN_PTX_ADD_double(space, address) "atom." space ".add.f64 %0, [%1], %2;" : "=d"(old) : address, "d"(value)
#define KILN_ADD_global(Float, Bits, prefix)                                       \
  KILN_INLINE Float kiln_global_##Float##_add(global Float* target, Float value) { \
    Float old;                                                                     \
    __asm__ volatile(KILN_PTX_ADD_##Float("global", "l"(target)) : "memory");      \
    return old;                                                                    \
  }
#define KILN_ADD_local(Float, Bits, prefix)                                                  \
  KILN_INLINE Float kiln_local_##Float##_add(local Float* target, Float value) {             \
    Float old;                                                                               \
    __asm__ volatile(KILN_PTX_ADD_##Float("shared", "r"((uint)(size_t)target)) : "memory");  \
    return old;                                                                              \
  }
#else
#define KILN_ADD_global(Float, Bits, prefix) \
  KILN_SWAP_LOOP(global, Float, Bits, prefix, add, old + value)
#define KILN_ADD_local(Float, Bits, prefix) \
  KILN_SWAP_LOOP(local, Float, Bits, prefix, add, old + value)
#endif

#define KILN_FLOAT_ATOMICS(space, Float, Bits, prefix)                                          \
  KILN_ADD_##space(Float, Bits, prefix)                                                         \
  KILN_SWAP_LOOP(space, Float, Bits, prefix, min, value < old ? value : old)                    \
  KILN_SWAP_LOOP(space, Float, Bits, prefix, max, old < value ? value : old)                    \
  KILN_INLINE Float kiln_##space##_##Float##_sub(space Float* target, Float value) {            \
    return kiln_##space##_##Float##_add(target, -value);                                        \
  }                                                                                             \
  KILN_INLINE Float kiln_##space##_##Float##_xchg(space Float* target, Float value) {           \
    return as_##Float(prefix##_xchg((volatile space Bits*)target, as_##Bits(value)));           \
  }                                                                                             \
  KILN_INLINE Float kiln_##space##_##Float##_cmpxchg(space Float* target, Float expected,       \
                                                     Float value) {                             \
    return as_##Float(                                                                          \
        prefix##_cmpxchg((volatile space Bits*)target, as_##Bits(expected), as_##Bits(value))); \
  }
