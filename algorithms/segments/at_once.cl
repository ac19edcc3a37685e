// Tests the offsets and reduces all but the long segments in one launch.
// Follows reduce.cl and group/post.cl.
//
// A work-group has PILE rows of GROUP items, and each row takes one segment. The first work-groups,
// the judges, instead test `share` offsets each, and leave a verdict that is marked with the
// letter's number. No work-group stores until it has seen all the verdicts. The first posts them.

// What an item finds in the share of `judge`, at `first`, `first + step` and so on.
KILN_INLINE uint judge_share(KILN_PARAMS int judge, int share, int first, int step, int segments,
                             long n, uint block_bits) {
  const int end = min((judge + 1) * share, segments + 1);
  uint verdict = 0;
#pragma unroll 2
  for (int s = judge * share + first; s < end; s += step) {
    verdict |= judge_offset(KILN_ARGS s, n, block_bits);
  }
  return verdict;
}

kernel __attribute__((reqd_work_group_size(GROUP, PILE, 1))) void reduce_at_once(
    KILN_PARAMS long n, int segments, uint block_bits, int judges, int share,
    volatile global ulong* verdicts, MAILBOX_PARAMS) {
  local Acc scratch[PILE][KILN_GROUP_SCRATCH];
  local uint found, overall;
  const int own = get_group_id(0);
  const int item = get_local_id(1) * GROUP + get_local_id(0);
  const int s = own < judges ? segments : (own - judges) * PILE + get_local_id(1);
  const long first = BOUNDED_OFFSET(min(s, segments));
  const long last = BOUNDED_OFFSET(min(s + 1, segments));
  if (item == 0) found = overall = 0;
  uint verdict = 0;
  if (own < judges) {
    verdict = judge_share(KILN_ARGS own, share, item, GROUP * PILE, segments, n, block_bits);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (verdict != 0) atomic_or(&found, verdict);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own < judges && item == 0) verdicts[own] = sequence << 2 | found;

  const bool wanted = s < segments && !holds_block(first, last, block_bits);
  ulong seen = item < judges ? verdicts[item] : 0;
  const Acc total =
      fold_together(KILN_ARGS initial(), 0, first, wanted ? last : first, scratch[get_local_id(1)]);
  if (item < judges) {
    for (int tries = 0; seen >> 2 != sequence && tries < PATIENCE; ++tries) seen = verdicts[item];
    // Nothing promises that a judge starts before this work-group ends.
    if (seen >> 2 != sequence) {
      seen = judge_share(KILN_ARGS item, share, 0, 1, segments, n, block_bits);
    }
    if (seen & 3) atomic_or(&overall, seen & 3);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own == 0 && item == 0) post_word(MAILBOX_ARGS, 0, overall);
  if (kiln_rank() == 0 && wanted && !(overall & offset_bad)) store(s, total);
}
