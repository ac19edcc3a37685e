// A fold by key on a CPU. Each item fills a table of its own, with any operator and no atomics, and
// the tables are then joined into the first. A table is cut into regions of a power of two of slots,
// and a key stays in its own, so that each region is joined by one item.
//
// Follows common.cl. Constants: BATCH, the rows whose slots are prefetched together, CACHED_KEYS and
// MOST_PROBES.

KILN_INLINE Slot slot_at(global uint* table, long slots, long k) { return ((global Slot*)table)[k]; }

// Returns 1 if the key is new, 0 if it is not, and -1 if there is no room.
KILN_INLINE int fold_into(KILN_PARAMS global Slot* table, uint home, uint region, Key key,
                          Total total) {
  uint at = home;
  for (int probes = 0; probes < MOST_PROBES; ++probes) {
    global Slot* const slot = table + at;
    const Key held = slot->key;
    if (same_key(held, key)) {
      slot->total = combine(slot->total, total);
      return 0;
    }
    if (!is_set(held)) {
      slot->key = key;
      slot->total = total;
      return 1;
    }
    at = (at & -region) | ((at + 1) & (region - 1));
  }
  return -1;
}

// Takes a new key off `room`, and makes that negative if the table is full.
KILN_INLINE void fold_row(KILN_PARAMS global Slot* table, uint slots, uint region, Row row, long* room) {
  if (!is_set(row.key)) return;
  const int added = fold_into(KILN_ARGS table, home_of(row.hash, slots), region, row.key, row.total);
  if (added != 0) *room = added < 0 ? -1 : *room - 1;
}

kernel void fold_privately(KILN_PARAMS long n, long chunk, global Slot* tables, uint slots,
                           uint region, global Outcome* outcome) {
  global Slot* const table = tables + (long)get_global_id(0) * slots;
  for (uint k = 0; k < slots; ++k) table[k].key = KILN_ZERO(Key);
  long i = get_global_id(0) * chunk;
  const long last = min(i + chunk, n);
  // A fuller table is slow. Indices never collide.
  long room = DIRECT ? slots : slots - slots / 4;
  // A batch also has its slots' addresses ready early, without which a processor that guesses the
  // order of the updates can take ten times as long over one popular key.
  const long cached = room - CACHED_KEYS;
  for (; i + BATCH <= last && room >= 0; i += BATCH) {
    Row rows[BATCH];
    for (int k = 0; k < BATCH; k += KILN_PACK) {
      load_pack(i + k, rows + k);
      for (int lane = k; room < cached && lane < k + KILN_PACK; ++lane) {
        kiln_prefetch_line(table + home_of(rows[lane].hash, slots));
        kiln_prefetch_line((global const char*)(table + home_of(rows[lane].hash, slots) + 2) - 1);
      }
    }
    for (int k = 0; k < BATCH; ++k) fold_row(KILN_ARGS table, slots, region, rows[k], &room);
  }
  for (; i < last && room >= 0; ++i) fold_row(KILN_ARGS table, slots, region, load(i), &room);
  if (room < 0) note_overflow(outcome);
}

// One item for each region. The hook is `uint rehash(Key)`.
kernel void join_tables(KILN_PARAMS global Slot* tables, uint count, uint slots, uint region,
                        global Outcome* outcome) {
  if (has_overflowed(outcome)) return;
  const uint first = get_global_id(0) * region;
  for (long other = 1; other < count; ++other) {
    for (uint k = first; k - first < region; ++k) {
      const Slot slot = tables[other * slots + k];
      if (!is_set(slot.key)) continue;
      const uint home = home_of(rehash(slot.key), slots);
      if (fold_into(KILN_ARGS tables, home, region, slot.key, slot.total) < 0) {
        note_overflow(outcome);
        return;
      }
    }
  }
}
