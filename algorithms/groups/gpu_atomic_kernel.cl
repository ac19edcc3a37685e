// The kernel of a fold by many keys. Follows gpu_atomic.cl and gpu_rows.cl.
// Hook: uint rehash(Key).

kernel KILN_GROUP(GROUP) void fold_atomically(KILN_PARAMS long n, long chunk, global uint* table,
                                              uint slots, uint copies, uint tries,
                                              global Outcome* outcome) {
  local Cache cache;
  const uint item = get_local_id(0);
  for (uint entry = item; entry < ENTRIES; entry += GROUP) {
    cache.marks[entry] = KILN_ZERO(Mark);
    cache.totals[entry] = KILN_ZERO(Total);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Folder folder = {table, slots, &cache, copies, tries, KILN_ZERO(Row), 0, false};
  const long first = get_group_id(0) * chunk;
  fold_rows(KILN_ARGS &folder, first, min(first + chunk, n));
  pass_on(&folder, folder.held);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint start = 0; start < ENTRIES; start += GROUP) {
    const uint entry = start + item;
    Row row = KILN_ZERO(Row);
    if (entry < ENTRIES && is_marked(cache.marks[entry])) {
      row.key = key_of(cache.marks[entry]);
      row.total = cache.totals[entry];
      row.hash = rehash(row.key);
    }
    fold_into_table(&folder, row);
  }
  if (folder.overflowed) note_overflow(outcome);
}
