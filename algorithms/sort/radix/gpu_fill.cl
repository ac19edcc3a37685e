// Sorts plain one-byte keys on a GPU without moving any: their counts say all about the result.
//
// Follows gpu_plan.cl.

// Each item writes aligned blocks of 16 keys.
kernel KILN_LIMITED_GROUP(GROUP) void radix_fill(KILN_PARAMS global uchar* keys, long first, long n,
                             global uint* plan) {
  local long starts[RADIX + 1];
  EACH_DIGIT(d) starts[d] = starts_of(plan, 0)[d];
  if (get_local_id(0) == 0) starts[RADIX] = n;
  barrier(CLK_LOCAL_MEM_FENCE);

  keys += first;
  const uint flip = radix_key((Key)0);
  uint digit = 0;
  for (long block = get_global_id(0) * 16 - (uintptr_t)keys % 16; block < n;
       block += get_global_size(0) * 16) {
    while (starts[digit + 1] <= block) ++digit;
    if (block >= 0 && block + 16 <= starts[digit + 1]) {
      *(global uint4*)(keys + block) = (uint4)((digit ^ flip) * 0x01010101u);
      continue;
    }
    for (long i = max(block, 0L); i < min(block + 16, n); ++i) {
      while (starts[digit + 1] <= i) ++digit;
      keys[i] = digit ^ flip;
    }
  }
}
