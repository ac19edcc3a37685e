// The kernels of a fold by few keys. Follows gpu_few.cl and gpu_rows.cl.

// One group lists the keys of a sample.
kernel KILN_GROUP(GROUP) void sample_keys(KILN_PARAMS long n, global Key* known,
                                          global Outcome* outcome) {
  local Key keys[FEW];
  local uint overflowed;
  const uint item = get_local_id(0);
  if (item < FEW) keys[item] = KILN_ZERO(Key);
  if (item == 0) overflowed = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const long step = max(n / SAMPLES, 1L) | 1;
  uint number = 0;
  for (long i = item * step; !DIRECT && i < n && number < FEW; i += GROUP * step) {
    const Key key = load(i).key;
    number = 0;
    while (is_set(key) && number < FEW && !claim_local(keys + number, key)) ++number;
  }
  if (number == FEW) atomic_or(&overflowed, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < FEW) known[item] = keys[item];
  if (item == 0) {
    outcome->groups = 0;
    outcome->overflowed = overflowed;
  }
}

// Leaves out a key that another group is still adding.
KILN_INLINE void enter_key(local Dictionary* dictionary, global Key* known, uint number) {
  Key key = KILN_ZERO(Key);
  bool whole = true;
  for (int w = 0; w < WORDS; ++w) {
    key.at[w] = kiln_poll(&known[number].at[w]);
    whole = whole && key.at[w] != 0;
  }
  dictionary->keys[number] = key;
  for (uint entry = first_entry(key); whole; entry = (entry + 1) % INDEX_SIZE) {
    if (atomic_cmpxchg(&dictionary->index[entry], 0, number + 1) == 0) break;
  }
}

// Folds those of the totals at first, first + step, ... below `end` whose flags have `bit`, and
// returns whether there were any.
KILN_INLINE bool fold_flagged(KILN_PARAMS local const Total* totals, local const uint* flags,
                              uint bit, uint first, uint step, uint end, Total* result) {
  bool any = false;
#pragma unroll 1
  for (uint k = first; k < end; k += step) {
    if (flags[k] >> bit & 1) {
      *result = any ? combine(*result, totals[k]) : totals[k];
      any = true;
    }
  }
  return any;
}

// Each group leaves a partial for each key, which is set if the group has met that key.
kernel KILN_GROUP(GROUP) void fold_few(KILN_PARAMS long n, long chunk, global Key* known,
                                       global Slot* partials, global Outcome* outcome) {
  local Total totals[FEW * GROUP];
  local uint flags[GROUP];
  local Dictionary dictionary;
  local uint failed[1];  // An array, or clang takes it to be unset in the other items.
  const uint item = get_local_id(0);
  for (uint entry = item; entry < INDEX_SIZE; entry += GROUP) dictionary.index[entry] = 0;
  if (item == 0) failed[0] = kiln_poll(&outcome->overflowed);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!DIRECT && item < FEW) enter_key(&dictionary, known, item);
  barrier(CLK_LOCAL_MEM_FENCE);

  Folder folder = {totals + item, 0, &dictionary, known, false};
  const long first = get_group_id(0) * chunk;
  fold_rows(KILN_ARGS &folder, first, failed[0] ? first : min(first + chunk, n));
  if (folder.overflowed) note_overflow(outcome);
  flags[item] = folder.touched;
  barrier(CLK_LOCAL_MEM_FENCE);

  // A team of items shares the totals of each key.
  const uint number = item / TEAM, member = item % TEAM;
  local Total* const own = totals + number * GROUP;
  Slot partial = KILN_ZERO(Slot);
  Total total = KILN_ZERO(Total);
  bool any = fold_flagged(KILN_ARGS own, flags, number, member, TEAM, GROUP, &total);
  barrier(CLK_LOCAL_MEM_FENCE);
  own[member] = total;
  flags[item] = any;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member == 0) {
    partial.key.at[0] = fold_flagged(KILN_ARGS own, flags + item, 0, 0, 1, TEAM, &total);
    partial.total = total;
    partials[number * get_num_groups(0) + get_group_id(0)] = partial;
  }
}

// One group for each key.
kernel KILN_GROUP(GROUP) void emit_few(KILN_PARAMS long groups, global const Key* known,
                                       global const Slot* partials, global Outcome* outcome) {
  local Total totals[GROUP];
  local uint flags[GROUP];
  const uint item = get_local_id(0), number = get_group_id(0);
  Cascade cascade;
  cascade_clear(&cascade);
  for (long g = item; g < (outcome->overflowed ? 0 : groups); g += GROUP) {
    const Slot partial = partials[number * groups + g];
    if (is_set(partial.key)) cascade_add(KILN_ARGS &cascade, partial.total);
  }
  if (cascade.count != 0) totals[item] = cascade_total(KILN_ARGS &cascade);
  flags[item] = cascade.count != 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  Total total = KILN_ZERO(Total);
  const uint teams = min(GROUP, 16);
  if (item < teams) {
    flags[item] = fold_flagged(KILN_ARGS totals, flags, 0, item, teams, GROUP, &total);
    totals[item] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0 && fold_flagged(KILN_ARGS totals, flags, 0, 0, 1, teams, &total)) {
    Key key = known[number];
    if (DIRECT) key.at[0] = number << 1 | 1;
    emit(number, key, total);
    atomic_inc(&outcome->groups);
  }
}
