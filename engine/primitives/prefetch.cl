// Hints to the caches. Each does nothing where the device has no such instruction.

#define KILN_PREFETCH_BYTES 128

KILN_INLINE void kiln_prefetch(global const void* at) {
#if KILN_PTX
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(at));
#endif
}

KILN_INLINE void kiln_prefetch_line(global const void* at) {
#if KILN_CLANG_BUILTINS
  __builtin_prefetch((const void*)(uintptr_t)at, 1);
#endif
}

KILN_INLINE void kiln_prefetch_next_line(global const void* at) {
  kiln_prefetch_line((global const char*)at + 64);
}
