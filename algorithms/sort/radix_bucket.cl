// The CPU radix sort of one bucket, by one work-item.
//
// A few passes, from the least digit up, order the keys by enough of their leading bits that few
// still tie. Each run of those is then sorted in turn, by insertion or in the same way.
//
// Follows common.cl.
// Types: Bits (unsigned), Count (unsigned, and holds the number of keys).
// Hook: Bits radix_key(Key).
// Constants: CACHED (keys that fit in a core's cache), DIGIT_BITS (of the widest digit),
// SHORT_RUN (the most keys that are sorted by insertion),
// PREFETCH (whether the compiler has __builtin_prefetch).

#define MOST_PASSES 2
// Beyond the bits that it takes to number the keys, so that few of them tie.
#define SPARE_BITS 4
// A longer run has digits of four bits or more, and each level takes at least one digit.
#define MOST_LEVELS (2 * sizeof(Bits))

// Keys are taken in blocks. Their digits are worked out first, in a loop that can be vectorised.
#define BLOCK 128
#define EACH_BLOCK(first, size, begin, end) \
  for (long first = begin, size; (size = min(end - first, (long)BLOCK)) > 0; first += BLOCK)

// The hardware follows far fewer streams of writes than there are buckets.
#if PREFETCH
#define PREFETCH_NEXT_LINE(pointer) __builtin_prefetch((const void*)((uintptr_t)(pointer) + 64), 1)
#else
#define PREFETCH_NEXT_LINE(pointer)
#endif

// Keys from `begin` to `end` that are in the order of (bits - low) >> shift.
typedef struct {
  long begin, end;
  Bits low;
  uint shift;
} Level;

KILN_INLINE uint bit_width(ulong x) { return 64 - clz(x); }

// `to` may be `from`.
KILN_INLINE void insertion_sort(KILN_PARAMS Pairs from, Pairs to, long count) {
  for (long i = 0; i < count; ++i) {
    const Key key = from.keys[i];
#if VALUES
    const Item value = from.values[i];
#endif
    long place = i;
    for (; place > 0 && radix_key(key) < radix_key(to.keys[place - 1]); --place) {
      to.keys[place] = to.keys[place - 1];
      if (VALUES) to.values[place] = to.values[place - 1];
    }
    to.keys[place] = key;
#if VALUES
    to.values[place] = value;
#endif
  }
}

// A batch reads all its indices before it stores through any, so that no read of an index waits for
// the address of an earlier store.
#define BATCH 8
#define IN_BATCH(k) _Pragma("unroll") for (int k = 0; k < BATCH; ++k)

// Adds one to `counts[digit]` for each of `size` digits.
KILN_INLINE void count_block(const uint* digits, long size, Count* counts) {
  long i = 0;
  for (; i + BATCH <= size; i += BATCH) {
    uint own[BATCH];
    IN_BATCH(k) own[k] = digits[i + k];
    IN_BATCH(k) ++counts[own[k]];
  }
  for (; i < size; ++i) ++counts[digits[i]];
}

// Moves each of `size` pairs to the next place of its digit. With `far`, `to` is not in the cache.
KILN_INLINE void scatter_block(const uint* digits, long size, Count* next, Pairs from, Pairs to,
                               bool far) {
  long i = 0;
  for (; i + BATCH <= size; i += BATCH) {
    Count places[BATCH];
    IN_BATCH(k) places[k] = digits[i + k];
    IN_BATCH(k) places[k] = next[places[k]]++;
    IN_BATCH(k) {
      to.keys[places[k]] = from.keys[i + k];
      if (VALUES) to.values[places[k]] = from.values[i + k];
      if (far) PREFETCH_NEXT_LINE(to.keys + places[k]);
      if (far && VALUES) PREFETCH_NEXT_LINE(to.values + places[k]);
    }
  }
  for (; i < size; ++i) {
    const Count place = next[digits[i]]++;
    to.keys[place] = from.keys[i];
    if (VALUES) to.values[place] = from.values[i];
  }
}

// One pass, by the digit (bits - low) >> shift & mask.
KILN_INLINE void scatter(KILN_PARAMS Pairs from, Pairs to, long count, Count* next, Bits low,
                         uint shift, uint mask) {
  EACH_BLOCK(first, size, 0, count) {
    const Pairs block = pairs_from(from, first);
    uint digits[BLOCK];
    for (long i = 0; i < size; ++i) {
      digits[i] = (Bits)(radix_key(block.keys[i]) - low) >> shift & mask;
    }
    scatter_block(digits, size, next, block, to, false);
  }
}

// Orders `count` keys by their leading bits, and leaves them at `home`.
KILN_INLINE Level order_leading_bits(KILN_PARAMS Pairs home, Pairs spare, bool at_home,
                                     long count) {
  // The copy brings both sides into the cache, and lets the passes start on either.
  copy_pairs(either(at_home, home, spare), either(at_home, spare, home), 0, 1, count);
  Bits low = ~(Bits)0;
  Bits high = 0;
  for (long i = 0; i < count; ++i) {
    const Bits bits = radix_key(home.keys[i]);
    low = bits < low ? bits : low;
    high = bits > high ? bits : high;
  }
  const uint varying = bit_width(high - low);
  const uint widest = clamp(bit_width(count) - 1, 4u, (uint)DIGIT_BITS);
  const uint wanted = min(varying, count > CACHED ? widest : bit_width(count) + SPARE_BITS);
  const uint passes = min((wanted + widest - 1) / widest, (uint)MOST_PASSES);
  const uint covered = min(varying, passes * widest);
  const Level level = {0, count, low, varying - covered};
  if (passes == 0) return level;
  const uint digit_bits = (covered + passes - 1) / passes;
  const uint mask = (1u << digit_bits) - 1;

  Count places[MOST_PASSES][1 << DIGIT_BITS];
  for (uint pass = 0; pass < passes; ++pass) {
    for (uint d = 0; d <= mask; ++d) places[pass][d] = 0;
  }
  EACH_BLOCK(first, size, 0, count) {
    uint digits[MOST_PASSES][BLOCK];
    for (long i = 0; i < size; ++i) {
      const uint leading = (Bits)(radix_key(home.keys[first + i]) - low) >> level.shift;
      for (int pass = 0; pass < MOST_PASSES; ++pass) {
        digits[pass][i] = leading >> pass * digit_bits & mask;
      }
    }
    for (uint pass = 0; pass < passes; ++pass) count_block(digits[pass], size, places[pass]);
  }
  for (uint pass = 0; pass < passes; ++pass) {
    Count start = 0;
    for (uint d = 0; d <= mask; ++d) {
      const Count keys_of_digit = places[pass][d];
      places[pass][d] = start;
      start += keys_of_digit;
    }
    const bool homeward = (passes - pass) % 2 == 1;
    scatter(KILN_ARGS either(homeward, spare, home), either(homeward, home, spare), count,
            places[pass], low, level.shift + pass * digit_bits, mask);
  }
  return level;
}

// Moves the level's `begin` past its next run of two or more keys that tie, and returns the run's
// length, or zero if none is left.
KILN_INLINE long next_run(KILN_PARAMS const global Key* keys, Level* level) {
#define LEADING(i) ((Bits)(radix_key(keys[i]) - level->low) >> level->shift)
  long first = level->begin;
  while (first + 1 < level->end && LEADING(first) != LEADING(first + 1)) ++first;
  if (first + 1 >= level->end) return 0;
  long end = first + 2;
  while (end < level->end && LEADING(end) == LEADING(first)) ++end;
  level->begin = end;
  return end - first;
}

// Sorts `count` keys, which lie at `home` or else at `spare`, and leaves them at `home`.
KILN_INLINE void sort_bucket(KILN_PARAMS Pairs home, Pairs spare, bool at_home, long count) {
  Level levels[MOST_LEVELS];
  int depth = 0;
  for (long first = 0; count > 0; at_home = true) {
    const Pairs own_home = pairs_from(home, first);
    const Pairs own_spare = pairs_from(spare, first);
    if (count <= SHORT_RUN) {
      insertion_sort(KILN_ARGS either(at_home, own_home, own_spare), own_home, count);
    } else {
      Level level = order_leading_bits(KILN_ARGS own_home, own_spare, at_home, count);
      level.begin += first;
      level.end += first;
      if (level.shift > 0) levels[depth++] = level;
    }
    for (count = 0; depth > 0; --depth) {
      count = next_run(KILN_ARGS home.keys, &levels[depth - 1]);
      first = levels[depth - 1].begin - count;
      if (count > 0) break;
    }
  }
}
