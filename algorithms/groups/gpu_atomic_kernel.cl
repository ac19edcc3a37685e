// The kernel of a fold by many keys. Follows gpu_atomic.cl and gpu_rows.cl.
// Hook: uint rehash(Key).

kernel KILN_GROUP(GROUP) void fold_atomically(KILN_PARAMS long n, long chunk, global Slot* table,
                                              uint slots, uint copies, global Outcome* outcome) {
  local Slot cache[ENTRIES];
  const uint item = get_local_id(0);
  for (uint entry = item; entry < ENTRIES; entry += GROUP) cache[entry] = KILN_ZERO(Slot);
  barrier(CLK_LOCAL_MEM_FENCE);

  Folder folder = {table, slots, cache, copies, KILN_ZERO(Row), 0, false};
  const long first = get_group_id(0) * chunk;
  fold_rows(KILN_ARGS &folder, first, min(first + chunk, n));
  if (is_set(folder.held.key)) pass_on(&folder, folder.held);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint entry = item; entry < ENTRIES; entry += GROUP) {
    Row row = KILN_ZERO(Row);
    row.key = cache[entry].key;
    row.total = cache[entry].total;
    row.hash = rehash(row.key);
    if (is_set(row.key)) fold_into_table(&folder, row);
  }
  if (folder.overflowed) note_overflow(outcome);
}
