// Turns one count per item into offsets, in the order of group_item(). Follows lanes.cl.

// Returns the sum of the counts before this item's. Every item receives the sum of all in `*total`.
uint group_offset(uint count, uint* total, local uint* scratch) {
  const uint item = group_item();
#if KILN_LOCAL_MEMORY
#define RUN_TOTAL(run) scratch[min((run)*RUN + RUN, (uint)GROUP) - 1]
  scratch[item] = count;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item * RUN < GROUP) {
    const uint end = min(item * RUN + RUN, (uint)GROUP);
    for (uint k = item * RUN + 1; k < end; ++k) scratch[k] += scratch[k - 1];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint through = scratch[item];
#else
#define RUN_TOTAL(run) scratch[run]
  const uint lane = item % RUN;
#if KILN_SUB_GROUPS
  uint through = sub_group_scan_inclusive_add(count);
#else
  uint through = count;
  for (uint step = 1; step < RUN; step *= 2) {
    const uint left = word_of_lane(through, lane - step);
    if (lane >= step) through += left;
  }
#endif
  if (lane == RUN - 1 || item == GROUP - 1) scratch[item / RUN] = through;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  uint sum = 0;
  for (uint run = 0; run * RUN < GROUP; ++run) {
    if (run == item / RUN) through += sum;
    sum += RUN_TOTAL(run);
  }
#undef RUN_TOTAL
  *total = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  return through - count;
}
