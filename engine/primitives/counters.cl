// Counters of digits in local memory, as a radix sort ranks with: a warp takes places from its row
// of them, and the group scans their totals. Follows warp.cl.

#if KILN_PTX

#define KILN_COUNTER_WORDS(radix) (radix)

KILN_INLINE uint kiln_take_place(local uint* row, uint radix, uint digit, uint lane) {
  const uint peers = kiln_match(digit, radix, 0);
  uint last;
  __asm__("bfind.u32 %0, %1;" : "=r"(last) : "r"(peers));
  const uint before = popcount(peers & ((1u << lane) - 1));
  uint place = 0;
  if (lane == last) place = atomic_add(&row[digit], before + 1);
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
                   : "+r"(place)
                   : "r"(last), "r"(kiln_warp_mask())
                   : "memory");
  return place + before;
}

KILN_INLINE uint kiln_take_any_place(local uint* row, uint digit) {
  const uint place = atomic_inc(&row[digit]);
  __asm__ volatile("bar.warp.sync %0;" : : "r"(kiln_warp_mask()));
  return place;
}

// Each warp scans its counts, and leaves their sum.
#define KILN_DIGITS_PER_SUM KILN_WARP

KILN_INLINE void kiln_clear_digit_sums(local uint* sums, uint radix) {}

KILN_INLINE uint kiln_begin_digit_scan(local uint* sums, uint digit, uint count) {
  uint sum = count;
#pragma unroll
  for (uint step = 1; step < KILN_WARP; step *= 2) {
    __asm__ volatile(
        "{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, 0, %2;"
        "  @p add.u32 %0, %0, t; }"
        : "+r"(sum)
        : "r"(step), "r"(kiln_warp_mask()));
  }
  if (digit % KILN_WARP == KILN_WARP - 1) sums[digit / KILN_WARP] = sum;
  return sum - count;
}

KILN_INLINE uint kiln_end_digit_scan(local const uint* sums, uint radix, uint digit, uint partial,
                                     local const uint* counts) {
#pragma unroll
  for (uint k = 0; k < radix / KILN_WARP - 1; ++k) partial += k < digit / KILN_WARP ? sums[k] : 0;
  return partial;
}

#else

// Behind the counters lies, for each digit, a mask of the lanes that hold it. It is left zero.
#define KILN_COUNTER_WORDS(radix) (2 * (radix))

KILN_INLINE uint kiln_take_place(local uint* row, uint radix, uint digit, uint lane) {
  local uint* mask = &row[radix + digit];
  atomic_xor(mask, 1u << lane);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint peers = *mask;
  const uint place = row[digit] + popcount(peers & ((1u << lane) - 1));
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_xor(mask, 1u << lane);
  if (peers >> lane == 1) row[digit] = place + 1;
  return place;
}

KILN_INLINE uint kiln_take_any_place(local uint* row, uint digit) {
  const uint place = atomic_inc(&row[digit]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return place;
}

// Atomics gather the sums of neighbouring digits, and each item adds up what lies before its own.
#define KILN_DIGITS_PER_SUM 16

KILN_INLINE void kiln_clear_digit_sums(local uint* sums, uint radix) {
  for (uint k = get_local_id(0); k < radix / KILN_DIGITS_PER_SUM; k += KILN_GROUP_SIZE) sums[k] = 0;
}

KILN_INLINE uint kiln_begin_digit_scan(local uint* sums, uint digit, uint count) {
  atomic_add(&sums[digit / KILN_DIGITS_PER_SUM], count);
  return 0;
}

KILN_INLINE uint kiln_end_digit_scan(local const uint* sums, uint radix, uint digit, uint partial,
                                     local const uint* counts) {
  uint before = 0;
  for (uint k = 0; k < digit / KILN_DIGITS_PER_SUM; ++k) before += sums[k];
  for (uint k = digit - digit % KILN_DIGITS_PER_SUM; k < digit; ++k) before += counts[k];
  return before;
}

#endif

#define KILN_DIGIT_SUMS(radix) ((radix) / KILN_DIGITS_PER_SUM)
