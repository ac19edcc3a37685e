// Reduces segments that are given by offsets. Its hooks:
//   long offset(long s);  Acc load(long i);  Acc combine(Acc, Acc);  Acc initial();
//   void store(long s, Acc).
// The values are also cut into blocks of one size. Those that lie within a segment are reduced
// first, all at once, so that a long segment among short ones does not hold up one group.
// A CPU runs this with groups of one item. Follows the collectives, cascades and stretches.

// An offset that is safe to use, even if nobody has checked it.
KILN_INLINE long bounded_offset(KILN_PARAMS long s, long n) { return clamp(offset(s), 0L, n); }

kernel void clear_findings(KILN_PARAMS global Findings* found) {
  found->any_bad = 0;
  found->any_long = 0;
}

// The first block that starts at or after `offset`.
long block_from(long offset, uint block_bits) {
  return (offset + (1L << block_bits) - 1) >> block_bits;
}

KILN_INLINE bool holds_block(long first, long last, uint block_bits) {
  return block_from(first, block_bits) < last >> block_bits;
}

// Whether offset `s` is bad, or ends a long segment, or neither.
KILN_INLINE uint offset_flags(KILN_PARAMS long s, long n, uint block_bits) {
  const long own = offset(s);
  const long previous = offset(max(s - 1, 0L));
  if (own < 0 || own > n || own < previous) return BAD_OFFSET;
  return previous >= 0 && holds_block(previous, own, block_bits) ? LONG_SEGMENT : 0;
}

kernel void check_offsets(KILN_PARAMS long n, long segments, long share, uint block_bits,
                          global Findings* found) {
  const long first = get_global_id(0) * share;
  for (long s = first; s < min(first + share, segments + 1); ++s) {
    const uint flags = offset_flags(KILN_ARGS s, n, block_bits);
    if (flags == BAD_OFFSET && atomic_xchg(&found->any_bad, 1) == 0) found->bad = s;
    if (flags == LONG_SEGMENT) atomic_or(&found->any_long, 1);
  }
}

// Returns `running` followed by the values from `first` to `last`, or with `of_blocks`, by those
// blocks' totals.
KILN_INLINE Acc fold(KILN_PARAMS Acc running, bool of_blocks, global const Acc* totals, long first,
                     long last) {
  if (!of_blocks) return fold_onto(KILN_ARGS running, first, last);
  for (long k = first; k < last; ++k) running = combine(running, totals[k]);
  return running;
}

#if COMMUTATIVE && GROUP > 1

// As fold, shared by the items of a group. Item 0 gives `running` and receives the result.
KILN_INLINE Acc fold_together(KILN_PARAMS Acc running, bool of_blocks, global const Acc* totals,
                              long first, long last, local Acc* scratch) {
  const long own = first + kiln_rank();
  const uint count = own < last ? (last - own + GROUP - 1) / GROUP : 0;
  Acc part = running;
  Levels stretches = KILN_ZERO(Levels);
  for (uint done = 0; done < count; done += STRETCH) {
    Acc values[STRETCH];
#pragma unroll
    for (uint k = 0; k < STRETCH; ++k) {
      const long i = own + (long)done * GROUP + k * GROUP;
      if (done + k < count) values[k] = of_blocks ? totals[i] : load(i);
    }
#pragma unroll
    for (uint k = 0; k < STRETCH; ++k) {
      const bool fresh = k == 0 && (SUMS || done == 0);
      if (done + k < count) part = fresh ? values[k] : combine(part, values[k]);
    }
    if (SUMS) add_to_levels(KILN_ARGS &stretches, done / STRETCH, part);
  }
  if (SUMS && count != 0) {
    part = total_of_levels(KILN_ARGS &stretches, (count + STRETCH - 1) / STRETCH, 0);
  }
  part = kiln_group_reduce(KILN_ARGS part, clamp(last - first, 1L, (long)GROUP), scratch);
  return kiln_rank() == 0 && first < last ? combine(running, part) : running;
}

#else

// The same in order: each item folds neighbouring values.
KILN_INLINE Acc fold_together(KILN_PARAMS Acc running, bool of_blocks, global const Acc* totals,
                              long first, long last, local Acc* scratch) {
  Cascade tiles;
  cascade_clear(&tiles);
  for (; first < last; first += GROUP * STRETCH) {
    const uint size = min(last - first, (long)(GROUP * STRETCH));
    const uint each = (size + GROUP - 1) / GROUP;
    const long own = first + kiln_rank() * each;
    Acc part = running;
    if (own < first + size) {
      part = of_blocks ? totals[own] : load(own);
      part = fold(KILN_ARGS part, of_blocks, totals, own + 1, min(own + each, first + size));
    }
#if GROUP > 1
    part = kiln_group_reduce(KILN_ARGS part, (size + each - 1) / each, scratch);
#endif
    if (kiln_rank() == 0 && SUMS) cascade_add(KILN_ARGS &tiles, part);
    if (kiln_rank() == 0 && !SUMS) running = combine(running, part);
  }
  return tiles.count != 0 ? combine(running, cascade_total(KILN_ARGS &tiles)) : running;
}

#endif

// One group for each whole block. One that lies in no single segment leaves its first value.
kernel void reduce_blocks(KILN_PARAMS long segments, uint block_bits, global Acc* totals) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  const long first = (long)get_group_id(0) << block_bits;
  long last = first + (1L << block_bits);
  long low = 0;
  for (long high = segments + 1; low < high;) {
    const long middle = (low + high) / 2;
    if (offset(middle) <= first) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0 || low > segments || offset(low) < last) last = first;
  const Acc total = fold_together(KILN_ARGS load(first), false, totals, first + 1, last, scratch);
  if (kiln_rank() == 0) totals[get_group_id(0)] = total;
}

// Folds `initial()` and the values from `first` to `last`: by all items of a group for item 0 if
// `together`, else by one item.
KILN_INLINE Acc fold_segment(KILN_PARAMS bool together, long first, long last, uint block_bits,
                             global const Acc* totals, local Acc* scratch) {
  const long first_block = block_from(first, block_bits);
  const long last_block = last >> block_bits;
  Acc total = initial();
  // The values before the whole blocks, the blocks, and the values after them.
  const int parts = first_block < last_block ? 3 : 1;
#pragma unroll 1
  for (int part = 0; part < parts; ++part) {
    const long from = part == 0 ? first : part == 1 ? first_block : last_block << block_bits;
    const long to = part == parts - 1 ? last : part == 1 ? last_block : first_block << block_bits;
    total = together ? fold_together(KILN_ARGS total, part == 1, totals, from, to, scratch)
                     : fold(KILN_ARGS total, part == 1, totals, from, to);
  }
  return total;
}

#if BALANCED

// gpu_balanced.cl has the kernels.

#elif TOGETHER || GROUP == 1

// Each group reduces `share` consecutive segments, or the long ones among them.
kernel KILN_GROUP(GROUP) void reduce_segments(
    KILN_PARAMS long n, long segments, long share, uint block_bits, global const Acc* totals,
    uint only_long) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  const long start = get_group_id(0) * share;
  for (long s = start; s < min(start + share, segments); ++s) {
    const long first = bounded_offset(KILN_ARGS s, n);
    const long last = bounded_offset(KILN_ARGS s + 1, n);
#if GROUP == 1 && SUMS
    if (last - first <= LONGEST_ALONE) {
      if (!only_long) store(s, fold(KILN_ARGS initial(), false, totals, first, last));
      continue;
    }
#endif
    // PoCL miscompiles a `continue` in front of the barriers.
    const bool wanted = !only_long || holds_block(first, last, block_bits);
    const long end = wanted ? last : first;
    // A group of one takes the same way as a larger one to cut a float sum into stretches.
    const bool together = GROUP > 1 || SUMS;
    const Acc total = fold_segment(KILN_ARGS together, first, end, block_bits, totals, scratch);
    if (kiln_rank() == 0 && wanted) store(s, total);
  }
}

#else

// Each group takes `share` rounds of one segment to an item. It reduces the long ones together.
kernel KILN_GROUP(GROUP) void reduce_segments(
    KILN_PARAMS long n, long segments, long share, uint block_bits, global const Acc* totals,
    uint only_long) {
  local Acc scratch[KILN_GROUP_SCRATCH];
  local uint long_ones[GROUP];
  local uint long_count;
  for (long round = 0; round < share; ++round) {
    const long start = (get_group_id(0) * share + round) * GROUP;
    if (kiln_rank() == 0) long_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + kiln_rank() < segments) {
      const long s = start + kiln_rank();
      const long first = bounded_offset(KILN_ARGS s, n);
      const long last = bounded_offset(KILN_ARGS s + 1, n);
      if (last - first > LONGEST_ALONE) {
        long_ones[atomic_inc(&long_count)] = kiln_rank();
      } else {
        store(s, fold(KILN_ARGS initial(), false, totals, first, last));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < long_count; ++k) {
      const long s = start + long_ones[k];
      const Acc total = fold_segment(KILN_ARGS true, bounded_offset(KILN_ARGS s, n),
                                     bounded_offset(KILN_ARGS s + 1, n), block_bits, totals, scratch);
      if (kiln_rank() == 0) store(s, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
