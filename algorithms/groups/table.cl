// The first and the last kernel of a fold by key in a table. The form defines this before:
//   Slot slot_at(global uint* table, long slots, long k)

// Also clears `words` words of a table, `share` for each item.
kernel void start_groups(KILN_PARAMS global Outcome* outcome, global uint* table, long words,
                         uint share) {
  if (get_global_id(0) == 0) outcome->groups = outcome->overflowed = 0;
  const long first = (long)get_group_id(0) * GROUP * share + get_local_id(0);
  for (long k = first; k < min(first + GROUP * share, words); k += GROUP) table[k] = 0;
}

// Emits the slots that are taken, `share` for each item.
kernel KILN_GROUP(GROUP) void emit_groups(KILN_PARAMS global Outcome* outcome,
                                          global uint* table, long slots, uint share) {
  local uint in_group;
  local uint before_group[1];  // An array, or clang takes it to be unset in the other items.
  const long first = (long)get_group_id(0) * GROUP * share + get_local_id(0);
  const long last = outcome->overflowed ? first : min(first + GROUP * share, slots);
  if (get_local_id(0) == 0) in_group = 0;
  uint taken = 0;
  for (long k = first; k < last; k += GROUP) taken += is_set(slot_at(table, slots, k).key);
  barrier(CLK_LOCAL_MEM_FENCE);
  long position = taken != 0 ? atomic_add(&in_group, taken) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) before_group[0] = atomic_add(&outcome->groups, in_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  position += before_group[0];
  for (long k = first; k < last; k += GROUP) {
    const Slot slot = slot_at(table, slots, k);
    if (is_set(slot.key)) emit(position++, slot.key, slot.total);
  }
}
