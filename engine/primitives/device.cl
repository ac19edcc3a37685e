// How the groups of one launch tell each other things: fences, the last group, and status words.

KILN_INLINE void kiln_device_fence(void) {
#if KILN_PTX
  __asm__ volatile("membar.gl;" : : : "memory");
#else
  // This reaches other groups only on a CPU, where tests set DeviceTraits::device_fence.
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

KILN_INLINE bool kiln_finishes_last(global uint* done) {
  kiln_device_fence();
  const bool last = atomic_inc(done) == get_num_groups(0) - 1;
  kiln_device_fence();
  if (last) *done = 0;
  return last;
}

// The lower half of `*done` counts the groups, and the upper half those that raised the flag.
KILN_INLINE bool kiln_finishes_last_flagged(global uint* done, bool flag) {
  kiln_device_fence();
  const uint own = flag ? 0x10001 : 1;
  const uint counts = atomic_add(done, own) + own;
  const bool last = (counts & 0xffff) == get_num_groups(0);
  if (last) *done = 0;
  return last && counts >> 16 != 0;
}

// On NVIDIA's GPUs a volatile access is atomic and bypasses the first-level cache. Elsewhere only
// an atomic function is sure to.
KILN_INLINE uint kiln_poll(global uint* status) {
#if KILN_PTX
  return *(volatile global uint*)status;
#else
  return atomic_or(status, 0);
#endif
}

KILN_INLINE uint kiln_peek(global uint* status) { return *(volatile global uint*)status; }

KILN_INLINE void kiln_publish(global uint* status, uint word) {
#if KILN_PTX
  *(volatile global uint*)status = word;
#else
  atomic_xchg(status, word);
#endif
}

#if KILN_PTX || defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

KILN_INLINE ulong kiln_poll64(global ulong* status) {
#if KILN_PTX
  ulong word;
  __asm__ volatile("ld.volatile.global.u64 %0, [%1];" : "=l"(word) : "l"(status) : "memory");
  return word;
#else
  return atom_add(status, 0);
#endif
}

KILN_INLINE void kiln_publish64(global ulong* status, ulong word) {
#if KILN_PTX
  __asm__ volatile("st.volatile.global.u64 [%0], %1;" : : "l"(status), "l"(word) : "memory");
#else
  atom_xchg(status, word);
#endif
}
#endif

KILN_INLINE void kiln_pause(uint nanoseconds) {
#if KILN_PTX
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
#endif
}
