// Checks the offsets and reduces all but the long segments in one launch. Follows common.cl.
//
// A work-group has ROWS rows of GROUP items, and each row takes one segment. The first work-groups,
// the checkers, instead check `share` offsets each, and publish their flags in a status word, under
// the launch's own `token`. No work-group stores until it has seen them all. The first posts them.

#define FLAG_BITS 2

KILN_INLINE ulong status_word(ulong token, uint flags) { return token << FLAG_BITS | flags; }
KILN_INLINE bool is_from(ulong status, ulong token) { return status >> FLAG_BITS == token; }
KILN_INLINE uint flags_in(ulong status) { return status & (BAD_OFFSET | LONG_SEGMENT); }

// What an item finds in the share of `checker`, at `first`, `first + step` and so on.
KILN_INLINE uint check_share(KILN_PARAMS int checker, int share, int first, int step, int segments,
                             long n, uint block_bits) {
  const int end = min((checker + 1) * share, segments + 1);
  uint flags = 0;
#pragma unroll 2
  for (int s = checker * share + first; s < end; s += step) {
    flags |= offset_flags(KILN_ARGS s, n, block_bits);
  }
  return flags;
}

kernel __attribute__((reqd_work_group_size(GROUP, ROWS, 1))) void reduce_in_one_pass(
    KILN_PARAMS long n, int segments, uint block_bits, int checkers, int share,
    global ulong* statuses, ulong token, global uint* result, MAILBOX_PARAMS) {
  local Acc scratch[ROWS][KILN_GROUP_SCRATCH];
  local uint found, overall;
  const int own = get_group_id(0);
  const int item = get_local_id(1) * GROUP + get_local_id(0);
  const int s = own < checkers ? segments : (own - checkers) * ROWS + get_local_id(1);
  const long first = bounded_offset(KILN_ARGS min(s, segments), n);
  const long last = bounded_offset(KILN_ARGS min(s + 1, segments), n);
  if (item == 0) found = overall = 0;
  uint flags = 0;
  if (own < checkers) {
    flags = check_share(KILN_ARGS own, share, item, GROUP * ROWS, segments, n, block_bits);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (flags != 0) atomic_or(&found, flags);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own < checkers && item == 0) kiln_publish64(&statuses[own], status_word(token, found));

  const bool wanted = s < segments && !holds_block(first, last, block_bits);
  ulong seen = item < checkers ? kiln_poll64(&statuses[item]) : 0;
  const Acc total = fold_together(KILN_ARGS initial(), false, 0, first, wanted ? last : first,
                                  scratch[get_local_id(1)]);
  if (item < checkers) {
    for (int polls = 0; !is_from(seen, token) && polls < MOST_POLLS; ++polls) {
      seen = kiln_poll64(&statuses[item]);
    }
    // Nothing promises that a checker starts before this work-group ends.
    flags = is_from(seen, token)
                ? flags_in(seen)
                : check_share(KILN_ARGS item, share, 0, 1, segments, n, block_bits);
    if (flags != 0) atomic_or(&overall, flags);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own == 0 && item == 0) {
    post_word(MAILBOX_ARGS, 0, overall);
    *result = overall;
  }
  if (kiln_rank() == 0 && wanted && !(overall & BAD_OFFSET)) store(s, total);
}
