// The CPU radix sort of one bucket, by one work-item.
//
// A few passes, from the least digit up, order the keys by enough of their leading bits that few
// still tie. Each run of those is then sorted in turn, by insertion or in the same way.
//
// Follows common.cl.
// Types: Bits (unsigned), Count (unsigned, and holds the number of keys).
// Hook: Bits radix_key(Key).
// Constants: CACHED (keys that fit in a core's cache), DIGIT_BITS (of the widest digit), PREFETCH.

#define MOST_PASSES 3
#define SHORT_RUN 24
// A longer run has digits of four bits or more, and each level takes at least one digit.
#define MOST_LEVELS (2 * sizeof(Bits))

#if PREFETCH
#define PREFETCH_FOR_WRITE(pointer) __builtin_prefetch((const void*)(uintptr_t)(pointer), 1)
#else
#define PREFETCH_FOR_WRITE(pointer)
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

// Readies the lines that a pass is about to scatter into.
KILN_INLINE void prefetch_pairs(Pairs pairs, long count) {
  for (long i = 0; i < count * sizeof(Key); i += 64) {
    PREFETCH_FOR_WRITE((global char*)pairs.keys + i);
  }
  for (long i = 0; VALUES && i < count * sizeof(Item); i += 64) {
    PREFETCH_FOR_WRITE((global char*)pairs.values + i);
  }
}

// Orders `count` keys by their leading bits, and leaves them at `home`.
KILN_INLINE Level order_leading_bits(KILN_PARAMS Pairs home, Pairs spare, bool at_home,
                                     long count) {
  const global Key* in = either(at_home, home, spare).keys;
  Bits low = ~(Bits)0;
  Bits high = 0;
  for (long i = 0; i < count; ++i) {
    const Bits bits = radix_key(in[i]);
    low = bits < low ? bits : low;
    high = bits > high ? bits : high;
  }
  const uint varying = bit_width(high - low);
  const uint widest = clamp(bit_width(count) - 1, 4u, (uint)DIGIT_BITS);
  const uint wanted = min(varying, count > CACHED ? widest : bit_width(count) + SLACK);
  const uint passes = min((wanted + widest - 1) / widest, (uint)MOST_PASSES);
  const uint covered = min(varying, passes * widest);
  const uint digit_bits = passes == 0 ? 0 : (covered + passes - 1) / passes;
  const uint mask = (1u << digit_bits) - 1;
  const uint shift = varying - covered;

  Count places[MOST_PASSES][1 << DIGIT_BITS];
  for (uint pass = 0; pass < passes; ++pass) {
    for (uint d = 0; d <= mask; ++d) places[pass][d] = 0;
  }
  for (long block = 0; block < count && passes > 0; block += 64) {
    const long end = min(block + 64, count);
    if (count <= CACHED) prefetch_pairs(pairs_from(either(at_home, spare, home), block), 64);
    for (long i = block; i < end; ++i) {
      const uint leading = (Bits)(radix_key(in[i]) - low) >> shift;
      ++places[0][leading & mask];
      if (passes > 1) ++places[1][leading >> digit_bits & mask];
      if (passes > 2) ++places[2][leading >> 2 * digit_bits];
    }
  }
  for (uint pass = 0; pass < passes; ++pass, at_home = !at_home) {
    Count* next = places[pass];
    Count start = 0;
    for (uint d = 0; d <= mask; ++d) {
      const Count keys_of_digit = next[d];
      next[d] = start;
      start += keys_of_digit;
    }
    const Pairs from = either(at_home, home, spare);
    const Pairs to = either(at_home, spare, home);
    const uint digit_shift = shift + pass * digit_bits;
#pragma unroll 4
    for (long i = 0; i < count; ++i) {
      const Key key = from.keys[i];
      const Count place = next[(Bits)(radix_key(key) - low) >> digit_shift & mask]++;
      to.keys[place] = key;
      if (VALUES) to.values[place] = from.values[i];
    }
  }
  if (!at_home) copy_pairs(spare, home, 0, 1, count);
  const Level level = {0, count, low, shift};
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
