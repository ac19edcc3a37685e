// The first steps of the GPU radix sort: count every digit of every key, and plan the passes.
//
// Follows common.cl.
// Types: Bits (unsigned), Count (unsigned, and holds the number of keys).
// Hooks: Bits radix_key(Key), and with PLAIN, bool has_twin(Key): whether a different key ties.
// Constants: GROUP, COPIES (of each counter in local memory, to spread bank conflicts).

#define RADIX 256
#define PASSES ((int)sizeof(Bits))
#define DIGIT(bits, pass) ((uint)((bits) >> (8 * (pass))) & (RADIX - 1))
#define EACH_DIGIT(d) for (uint d = get_local_id(0); d < RADIX; d += GROUP)

// What a pass does. With neither SORTS nor COPIES_ONLY, nothing: all keys share its digit.
#define SORTS 1
#define COPIES_ONLY 2  // It brings the result home after an odd number of sorting passes.
#define FROM_SPARE 4   // Its input lies in the spare arrays.
#define ODD_TURN 8     // It is the first, third, ... pass that sorts.
#define ANY_TIES 16    // Keys that tie are identical, so that their order cannot be seen.

typedef struct {
  Count starts[PASSES][RADIX];  // Where each digit's keys go.
  uint low[PASSES][RADIX];      // The counts, in halves, since 64-bit atomics are optional.
  uint high[PASSES][RADIX];
  uint tickets[PASSES];
  uint routes[PASSES];
  uint twins;
} Plan;

#if !PLAIN
#undef has_twin
#define has_twin(key) false
#endif

GROUP_KERNEL void radix_clear(KILN_PARAMS global Plan* plan) {
  for (int pass = 0; pass < PASSES; ++pass) {
    EACH_DIGIT(d) plan->low[pass][d] = plan->high[pass][d] = 0;
  }
  if (get_local_id(0) == 0) plan->twins = 0;
}

KILN_INLINE void count_digits(local uint* counts, Bits bits) {
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) {
    atomic_inc(counts + (pass * RADIX + DIGIT(bits, pass)) * COPIES);
  }
}

// Also zeroes the first `words` of `status`. A group must see fewer than 2^32 keys.
GROUP_KERNEL void radix_histogram(KILN_PARAMS const global Key* keys, long first, long n,
                                  global Plan* plan, global uint* status, long words) {
  enum { DEPTH = sizeof(Key) <= 4 ? 16 : sizeof(Key) <= 16 ? 8 : 1 };  // Loads in flight.
  local uint counts[PASSES * RADIX * COPIES];
  const uint id = get_local_id(0);
  for (uint i = id; i < PASSES * RADIX * COPIES; i += GROUP) counts[i] = 0;
  for (long i = get_global_id(0); i < words; i += get_global_size(0)) status[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  keys += first;
  bool twins = false;
  long i = get_group_id(0) * (GROUP * DEPTH) + id;
  for (; i + (DEPTH - 1) * GROUP < n; i += get_global_size(0) * DEPTH) {
    Key loaded[DEPTH];
    UNROLL for (int k = 0; k < DEPTH; ++k) loaded[k] = keys[i + k * GROUP];
    UNROLL for (int k = 0; k < DEPTH; ++k) {
      count_digits(counts + id % COPIES, radix_key(loaded[k]));
      twins |= has_twin(loaded[k]);
    }
  }
  for (; i < n; i += GROUP) {
    count_digits(counts + id % COPIES, radix_key(keys[i]));
    twins |= has_twin(keys[i]);
  }
  if (twins) atomic_or(&plan->twins, 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int pass = 0; pass < PASSES; ++pass) {
    EACH_DIGIT(d) {
      uint count = 0;
      for (int c = 0; c < COPIES; ++c) count += counts[(pass * RADIX + d) * COPIES + c];
      if (sizeof(Count) == 4) {
        if (count != 0) atomic_add(&plan->low[pass][d], count);
      } else if (atomic_add(&plan->low[pass][d], count) + count < count) {
        atomic_inc(&plan->high[pass][d]);
      }
    }
  }
}

KILN_INLINE void choose_routes(global Plan* plan, const local uint* shared_digit) {
  uint idle = 0;
  for (int pass = 0; pass < PASSES; ++pass) idle += shared_digit[pass];
  bool needs_copy = idle % 2 == 1;
  const uint ties = PLAIN && !plan->twins ? ANY_TIES : 0;
  uint side = 0;
  uint turn = 0;
  for (int pass = 0; pass < PASSES; ++pass) {
    uint route = 0;
    if (!shared_digit[pass]) {
      turn ^= ODD_TURN;
      route = SORTS | turn | ties;
    } else if (needs_copy) {
      route = COPIES_ONLY;
      needs_copy = false;
    }
    plan->routes[pass] = route | side;
    plan->tickets[pass] = 0;
    if (route != 0) side ^= FROM_SPARE;
  }
}

// One group. A one-byte key has a single pass, which always sorts, and the host copies it home.
GROUP_KERNEL void radix_route(KILN_PARAMS long n, global Plan* plan) {
  local Count counts[PASSES * RADIX];
  local Count sums[PASSES * RADIX / 16];
  local uint shared_digit[PASSES];
  const uint id = get_local_id(0);
  for (uint i = id; i < PASSES * RADIX; i += GROUP) {
    counts[i] = upsample(plan->high[i / RADIX][i % RADIX], plan->low[i / RADIX][i % RADIX]);
  }
  for (uint pass = id; pass < PASSES; pass += GROUP) shared_digit[pass] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = id; i < PASSES * RADIX / 16; i += GROUP) {
    Count sum = 0;
    for (uint k = 0; k < 16; ++k) sum += counts[i * 16 + k];
    sums[i] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = id; i < PASSES * RADIX; i += GROUP) {
    Count start = 0;
    for (uint k = i / RADIX * 16; k < i / 16; ++k) start += sums[k];
    for (uint k = i & ~15u; k < i; ++k) start += counts[k];
    plan->starts[i / RADIX][i % RADIX] = start;
    if (PASSES > 1 && counts[i] == n) shared_digit[i / RADIX] = 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) choose_routes(plan, shared_digit);
}
