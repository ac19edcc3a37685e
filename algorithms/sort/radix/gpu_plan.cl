// The first steps of the GPU radix sort: count every digit of every key, and plan the passes.
//
// Follows sort/common.cl, and the collectives that add Counts.
// Types: Bits (unsigned), Count (unsigned, and holds the number of keys).
// Hooks: Bits radix_key(Key), and with PLAIN, bool ties_with_other(Key): whether a different key ties.
// Constants:
//   GROUP, RADIX
//   COPIES  of each counter in local memory, to spread bank conflicts
//   LOADS   that each item of the histogram has in flight
//   PLAN_*  where the parts of `plan` start: see PlanLayout in gpu.cpp

#define PASSES ((int)sizeof(Bits))
#define EACH_DIGIT(d) for (uint d = get_local_id(0); d < RADIX; d += GROUP)

// The flags of a pass. With neither SORTS nor COPIES_ONLY it does nothing: all keys share its digit.
#define SORTS 1
#define COPIES_ONLY 2  // It brings the result home after an odd number of sorting passes.
#define FROM_SPARE 4   // Its input lies in the spare arrays.
#define ODD_TURN 8     // It is the first, third, ... pass that sorts.
#define ANY_TIES 16    // Keys that tie are identical, so that their order cannot be seen.

KILN_INLINE uint digit_of(Bits bits, uint pass) { return (uint)(bits >> 8 * pass) & (RADIX - 1); }

// Where each digit's keys go in a pass.
KILN_INLINE global Count* starts_of(global uint* plan, uint pass) {
  return (global Count*)plan + (size_t)pass * RADIX;
}

kernel KILN_LIMITED_GROUP(GROUP) void radix_clear(KILN_PARAMS global uint* plan) {
  for (int pass = 0; pass < PASSES; ++pass) {
    EACH_DIGIT(d) (plan + PLAN_LOW + pass * RADIX)[d] = (plan + PLAN_HIGH + pass * RADIX)[d] = 0;
  }
  if (get_local_id(0) == 0) plan[PLAN_VISIBLE_TIES] = 0;
}

// Returns whether the key may tie with a different one, as -0 does with +0.
KILN_INLINE bool count_key(KILN_PARAMS local uint* counts, Key key) {
  const Bits bits = radix_key(key);
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) {
    atomic_inc(counts + (pass * RADIX + digit_of(bits, pass)) * COPIES);
  }
#if PLAIN
  return ties_with_other(key);
#else
  return false;
#endif
}

// Also zeroes the first `words` of `status`. A group must see fewer than 2^32 keys.
kernel KILN_LIMITED_GROUP(GROUP) void radix_histogram(KILN_PARAMS const global Key* keys,
                                                      long first, long n, global uint* plan,
                                                      global uint* status, long words) {
  local uint counts[PASSES * RADIX * COPIES];
  const uint id = get_local_id(0);
  for (uint i = id; i < PASSES * RADIX * COPIES; i += GROUP) counts[i] = 0;
  for (long i = get_global_id(0); i < words; i += get_global_size(0)) status[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  keys += first;
  bool visible_ties = false;
  long i = get_group_id(0) * (GROUP * LOADS) + id;
  for (; i + (LOADS - 1) * GROUP < n; i += get_global_size(0) * LOADS) {
    Key loaded[LOADS];
    KILN_UNROLL for (int k = 0; k < LOADS; ++k) loaded[k] = keys[i + k * GROUP];
    KILN_UNROLL for (int k = 0; k < LOADS; ++k) {
      visible_ties |= count_key(KILN_ARGS counts + id % COPIES, loaded[k]);
    }
  }
  for (; i < n; i += GROUP) visible_ties |= count_key(KILN_ARGS counts + id % COPIES, keys[i]);
  if (visible_ties) atomic_or(&plan[PLAN_VISIBLE_TIES], 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int pass = 0; pass < PASSES; ++pass) {
    global uint* low = plan + PLAN_LOW + pass * RADIX;
    global uint* high = plan + PLAN_HIGH + pass * RADIX;
    EACH_DIGIT(d) {
      uint count = 0;
      for (int c = 0; c < COPIES; ++c) count += counts[(pass * RADIX + d) * COPIES + c];
      if (sizeof(Count) == 4) {
        if (count != 0) atomic_add(&low[d], count);
      } else if (atomic_add(&low[d], count) + count < count) {
        atomic_inc(&high[d]);
      }
    }
  }
}

// `idle` says for each pass whether all keys share its digit.
KILN_INLINE void choose_flags(global uint* plan, const local uint* idle) {
  uint idle_passes = 0;
  for (int pass = 0; pass < PASSES; ++pass) idle_passes += idle[pass];
  bool needs_copy = idle_passes % 2 == 1;
  const uint ties = PLAIN && !plan[PLAN_VISIBLE_TIES] ? ANY_TIES : 0;
  uint side = 0;
  uint turn = 0;
  for (int pass = 0; pass < PASSES; ++pass) {
    uint flags = 0;
    if (!idle[pass]) {
      turn ^= ODD_TURN;
      flags = SORTS | turn | ties;
    } else if (needs_copy) {
      flags = COPIES_ONLY;
      needs_copy = false;
    }
    plan[PLAN_FLAGS + pass] = flags | side;
    plan[PLAN_TICKETS + pass] = 0;
    if (flags != 0) side ^= FROM_SPARE;
  }
}

// One group turns the counts into starts, and sets each pass's flags. A one-byte key has a single
// pass, which always sorts, and the host copies it home.
kernel KILN_LIMITED_GROUP(GROUP) void radix_plan(KILN_PARAMS long n, global uint* plan) {
  enum { COUNTS = PASSES * RADIX, SHARE = (COUNTS + GROUP - 1) / GROUP };
  local Count scratch[KILN_GROUP_SCRATCH];
  local uint idle[PASSES];
  const uint rank = kiln_rank();
  for (uint pass = rank; pass < PASSES; pass += GROUP) idle[pass] = 0;
  Count counts[SHARE];
  Count sum = 0;
  KILN_UNROLL for (uint k = 0; k < SHARE; ++k) {
    const uint i = rank * SHARE + k;
    counts[k] = i < COUNTS ? upsample((plan + PLAN_HIGH)[i], (plan + PLAN_LOW)[i]) : 0;
    sum += counts[k];
  }
  // One scan serves all passes, since the counts of each add up to n. It may wrap around.
  Count total = 0;
  Count before = kiln_group_scan(KILN_ARGS sum, GROUP, &total, scratch);
  if (rank == 0) before = 0;
  KILN_UNROLL for (uint k = 0; k < SHARE; ++k) {
    const uint i = rank * SHARE + k;
    if (i < COUNTS) starts_of(plan, 0)[i] = before - i / RADIX * (Count)n;
    if (PASSES > 1 && counts[k] == n) idle[i / RADIX] = 1;
    before += counts[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank == 0) choose_flags(plan, idle);
}
