// The CPU radix sort of one bucket, by one work-item.
//
// A few passes, from the least digit up, order the keys by enough of their leading bits that few
// still tie. Each run of those is then sorted in turn, by insertion or in the same way.
//
// Follows cpu_block.cl. Constants:
//   CACHED      the keys that fit in a core's cache
//   DIGIT_BITS  of the widest digit
//   SPARE_BITS  sorted on beyond the bits that it takes to number the keys, so that few of them tie
//   SHORT_RUN   the most keys that are sorted by insertion

#define MOST_PASSES 2
// A longer run has digits of four bits or more, and each level takes at least one digit.
#define MOST_LEVELS (2 * sizeof(Bits))

// Keys from `begin` to `end` that are in the order of (bits - low) >> shift.
typedef struct {
  long begin, end;
  Bits low;
  uint shift;
} Level;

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

KILN_INLINE bool tie(KILN_PARAMS const global Key* keys, long i, long j, const Level* level) {
  return (Bits)(radix_key(keys[i]) - level->low) >> level->shift ==
         (Bits)(radix_key(keys[j]) - level->low) >> level->shift;
}

// Moves the level's `begin` past its next run of two or more keys that tie, and returns the run's
// length, or zero if none is left.
KILN_INLINE long next_run(KILN_PARAMS const global Key* keys, Level* level) {
  long first = level->begin;
  while (first + 1 < level->end && !tie(KILN_ARGS keys, first, first + 1, level)) ++first;
  if (first + 1 >= level->end) return 0;
  long end = first + 2;
  while (end < level->end && tie(KILN_ARGS keys, end, first, level)) ++end;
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
