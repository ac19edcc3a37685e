// A cascade folds a long series in order, but in short chains, since a float sum loses a little in
// each link. It counts like an odometer: a level joins up to LEVEL_SIZE values and then passes its
// total up, and the last level takes whatever reaches it. It needs no identity and no subtraction,
// so it suits any associative operator, and infinities behave as in a plain sum. A program may hold
// this text once for each operator.

#ifndef LEVEL_SIZE
#define LEVEL_SIZE (1u << LEVEL_BITS)

// Unrolled loops keep the levels in a GPU's registers.
#if IN_REGISTERS
#define EACH_LEVEL _Pragma("unroll")
#else
#define EACH_LEVEL _Pragma("unroll 1")
#endif

// Whether `level`, of `levels`, holds anything after `count` values.
KILN_INLINE bool level_holds(ulong count, uint level, uint levels) {
  const ulong reached = count >> level * LEVEL_BITS;
  return (level == levels - 1 ? reached : reached % LEVEL_SIZE) != 0;
}

// Whether the value after those would fill it, if it came so far.
KILN_INLINE bool level_fills(ulong count, uint level, uint levels) {
  return level != levels - 1 && (count >> level * LEVEL_BITS) % LEVEL_SIZE == LEVEL_SIZE - 1;
}

#endif

typedef struct {
  KILN_VALUE at[LEVELS];
} KILN_NAME(Levels);

// Adds `value` to levels that have had `count` values.
KILN_INLINE void KILN_NAME(add_to_levels)(KILN_PARAMS KILN_NAME(Levels)* levels, ulong count, KILN_VALUE value) {
  bool rises = true;
  EACH_LEVEL for (uint level = 0; level < LEVELS; ++level) {
    if (rises) {
      if (level_holds(count, level, LEVELS)) value = KILN_COMBINE(levels->at[level], value);
      levels->at[level] = value;
      rises = level_fills(count, level, LEVELS);
    }
    if (!IN_REGISTERS && !rises) break;
  }
}

// The total of the levels from `lowest` up, one of which holds something.
KILN_INLINE KILN_VALUE KILN_NAME(total_of_levels)(KILN_PARAMS const KILN_NAME(Levels)* levels, ulong count, uint lowest) {
  if (LEVELS == 1) return levels->at[0];
  KILN_VALUE total = KILN_ZERO(KILN_VALUE);
  bool started = false;
  EACH_LEVEL for (uint level = lowest; level < LEVELS; ++level) {
    if (!IN_REGISTERS && count >> level * LEVEL_BITS == 0) break;
    if (!level_holds(count, level, LEVELS)) continue;
    total = started ? KILN_COMBINE(levels->at[level], total) : levels->at[level];
    started = true;
  }
  return total;
}

typedef struct {
  KILN_NAME(Levels) levels;
  KILN_VALUE upper;  // The total of all levels but the first, for cascade_advance.
  ulong count;
} KILN_NAME(Cascade);

KILN_INLINE void KILN_NAME(cascade_clear)(KILN_NAME(Cascade)* cascade) {
#if IN_REGISTERS
  cascade->levels = KILN_ZERO(KILN_NAME(Levels));
  cascade->upper = KILN_ZERO(KILN_VALUE);
#endif
  cascade->count = 0;
}

// Starts again from `origin`, which goes to the last level, so that it passes through few sums.
KILN_INLINE void KILN_NAME(cascade_start)(KILN_NAME(Cascade)* cascade, KILN_VALUE origin) {
  cascade->upper = cascade->levels.at[LEVELS - 1] = origin;
  cascade->count = 1UL << (LEVELS - 1) * LEVEL_BITS;
}

KILN_INLINE void KILN_NAME(cascade_add)(KILN_PARAMS KILN_NAME(Cascade)* cascade, KILN_VALUE value) {
  KILN_NAME(add_to_levels)(KILN_ARGS &cascade->levels, cascade->count++, value);
}

// Of a cascade that is not empty.
KILN_INLINE KILN_VALUE KILN_NAME(cascade_total)(KILN_PARAMS const KILN_NAME(Cascade)* cascade) {
  return KILN_NAME(total_of_levels)(KILN_ARGS &cascade->levels, cascade->count, 0);
}

// Adds `value` and returns the new total, for a scan. It does not mix with cascade_add.
KILN_INLINE KILN_VALUE KILN_NAME(cascade_advance)(KILN_PARAMS KILN_NAME(Cascade)* cascade, KILN_VALUE value) {
  KILN_NAME(cascade_add)(KILN_ARGS cascade, value);
  if (LEVELS == 1 || cascade->count < LEVEL_SIZE) return cascade->levels.at[0];
  if (cascade->count % LEVEL_SIZE != 0) return KILN_COMBINE(cascade->upper, cascade->levels.at[0]);
  cascade->upper = KILN_NAME(total_of_levels)(KILN_ARGS &cascade->levels, cascade->count, 1);
  return cascade->upper;
}

#undef KILN_NAME
#undef KILN_VALUE
#undef KILN_COMBINE
