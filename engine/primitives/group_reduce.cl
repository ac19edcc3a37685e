// Reduces one value per item, in the order of group_item(). Follows lanes.cl.

// Returns to item 0 the total of the first `valid` items' values, where 1 <= valid <= GROUP. The
// other values never reach the operator.
GROUP_VALUE group_reduce(KILN_PARAMS GROUP_VALUE value, uint valid, local GROUP_VALUE* scratch) {
  const uint item = group_item();
#if KILN_LOCAL_MEMORY
  const uint spacing = RUN;
  if (item < valid) scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item * RUN < valid) {
    const uint end = min(item * RUN + RUN, valid);
    value = scratch[item * RUN];
    for (uint k = item * RUN + 1; k < end; ++k) value = GROUP_COMBINE(value, scratch[k]);
    scratch[item * RUN] = value;
  }
#else
  const uint spacing = 1;
  const uint lane = item % RUN;
  for (uint step = 1; step < RUN; step *= 2) {
    GROUP_VALUE right = value;
    TAKE_FROM_LANE(GROUP_VALUE, right, lane + step);
    if (lane + step < RUN && item + step < valid) value = GROUP_COMBINE(value, right);
  }
  if (lane == 0 && item < valid) scratch[item / RUN] = value;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (uint run = 1; run * RUN < valid; ++run) {
      value = GROUP_COMBINE(value, scratch[run * spacing]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}
