// Scans one value per item, in the order of group_item(). Follows lanes.cl.

// Returns to each of the first `valid` items but item 0 the total of the values before its own,
// where 1 <= valid <= GROUP. Every item receives the total of those `valid` values in `*total`.
// The other values never reach the operator.
KILN_INLINE GROUP_VALUE group_scan(KILN_PARAMS GROUP_VALUE value, uint valid, GROUP_VALUE* total,
                       local GROUP_VALUE* scratch) {
  const uint item = group_item();
  const uint lane = item % RUN;
#if KILN_LOCAL_MEMORY
#define RUN_TOTAL(run) scratch[min((run)*RUN + RUN, valid) - 1]
  if (item < valid) scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item * RUN < valid) {
    const uint end = min(item * RUN + RUN, valid);
    GROUP_VALUE running = scratch[item * RUN];
    for (uint k = item * RUN + 1; k < end; ++k) {
      running = GROUP_COMBINE(running, scratch[k]);
      scratch[k] = running;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane != 0 && item < valid) value = scratch[item - 1];
#else
#define RUN_TOTAL(run) scratch[run]
  for (uint step = 1; step < RUN; step *= 2) {
    GROUP_VALUE left = value;
    TAKE_FROM_LANE(GROUP_VALUE, left, lane - step);
    if (lane >= step && item < valid) value = GROUP_COMBINE(left, value);
  }
  if (item < valid && (lane == RUN - 1 || item == valid - 1)) scratch[item / RUN] = value;
  TAKE_FROM_LANE(GROUP_VALUE, value, lane - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  GROUP_VALUE runs = RUN_TOTAL(0);
  GROUP_VALUE earlier_runs = runs;
  for (uint run = 1; run * RUN < valid; ++run) {
    if (run == item / RUN) earlier_runs = runs;
    runs = GROUP_COMBINE(runs, RUN_TOTAL(run));
  }
#undef RUN_TOTAL
  if (item >= RUN && item < valid) {
    value = lane == 0 ? earlier_runs : GROUP_COMBINE(earlier_runs, value);
  }
  *total = runs;
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}
