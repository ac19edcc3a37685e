// One item runs a stage on some neighbouring elements, and takes the interior in packs. A program
// holds this text once for each stage, whose hooks are `load_inner` and, with EDGES, `load`. If the
// stage FOLDS, they return its accumulator, which goes into a cascade.

#ifndef STAGE_CHAIN
// The values that are added in a row.
#define STAGE_CHAIN 32

// One line, and the columns of it that lie in the interior.
typedef struct {
  long start, outer, row, low, high;
  // IN_ROWS: from an index to its place in scratch memory, and a pack of the stage's Line.
  long to_spill;
  private const void* values;
} StageLine;

#ifdef IN_ROWS
#define LINE_VALUES ((private const STAGE(Line)*)line.values)
#define AT_COLUMN(hook) \
  hook(line.start + column, line.start, 0, line.row, 0, line.to_spill, *LINE_VALUES)
#define FROM_COLUMN(hook, to) \
  hook(line.start + column, line.start, 0, line.row, 0, line.to_spill, LINE_VALUES, to)
#define PACK_AT_COLUMN(hook) \
  hook(line.start + column, line.start, 0, line.row, 0, line.to_spill, LINE_VALUES)
#else
#define AT_COLUMN(hook) hook(line.start + column, line.start, line.outer, line.row, 0)
#define FROM_COLUMN(hook, to) hook(line.start + column, line.start, line.outer, line.row, 0, to)
#define PACK_AT_COLUMN AT_COLUMN
#endif
#endif

#if FOLDS
#define TOTALS_PARAM , STAGE(Cascade)* totals
#define TOTALS_ARG , totals
#define SINGLE STAGE(Acc)
#define RETURN return
#else
#define TOTALS_PARAM
#define TOTALS_ARG
#define SINGLE void
#define RETURN
#endif

KILN_INLINE SINGLE STAGE(run_single)(KILN_PARAMS StageLine line, long column) {
#if EDGES
  if (column < line.low || column >= line.high) {
    RETURN AT_COLUMN(STAGE(load));
  } else
#endif
  {
    RETURN AT_COLUMN(STAGE(load_inner));
  }
}

// Both of these take one step at least, and return the column at which they stop.
KILN_INLINE long STAGE(run_singles)(KILN_PARAMS StageLine line, long column, long end TOTALS_PARAM) {
#if FOLDS
  const long first = column;
  STAGE(Acc) total = KILN_ZERO(STAGE(Acc));
  KILN_SELDOM for (; column < min(end, first + STAGE_CHAIN); ++column) {
    const STAGE(Acc) value = STAGE(run_single)(KILN_ARGS line, column);
    total = column == first ? value : STAGE(combine)(total, value);
  }
  STAGE(cascade_add)(KILN_ARGS totals, total);
#else
  KILN_SELDOM for (; column < end; ++column) STAGE(run_single)(KILN_ARGS line, column);
#endif
  return column;
}

KILN_INLINE long STAGE(run_packs)(KILN_PARAMS StageLine line, long column, long end TOTALS_PARAM) {
#if FOLDS
  STAGE(Acc) lanes[KILN_PACK], next[KILN_PACK];
  end = min(end, column + 2 * STAGE_CHAIN * KILN_PACK);
  FROM_COLUMN(STAGE_PACK(load_inner), lanes);
  for (column += KILN_PACK; column + KILN_PACK <= end; column += KILN_PACK) {
    FROM_COLUMN(STAGE_PACK(load_inner), next);
    STAGE_PACK(combine)(lanes, next, lanes);
  }
#if STAGE(KILN_HAS_from_planes)
  STAGE(from_planes)(lanes);
#endif
#pragma unroll
  for (int apart = KILN_PACK / 2; apart > 0; apart /= 2) {
#pragma unroll
    for (int k = 0; k < apart; ++k) lanes[k] = STAGE(combine)(lanes[k], lanes[k + apart]);
  }
  STAGE(cascade_add)(KILN_ARGS totals, lanes[0]);
#else
  // Work that is REPEATABLE ends in a pack that overlaps the one before.
  for (long from = column; REPEATABLE ? from < end : from + KILN_PACK <= end; from += KILN_PACK) {
    column = REPEATABLE && KILN_PACK > 1 ? min(from, end - KILN_PACK) : from;
    PACK_AT_COLUMN(STAGE_PACK(load_inner));
  }
  column += KILN_PACK;
#endif
  return column;
}

KILN_INLINE void STAGE(run_line)(KILN_PARAMS StageLine line, long left, long right TOTALS_PARAM) {
  const long inner_end = min(line.high, right);
  KILN_SELDOM for (long column = left; column < right;) {
    const bool early = column < line.low;
    if (!early && column + KILN_PACK <= inner_end) {
      column = STAGE(run_packs)(KILN_ARGS line, column, inner_end TOTALS_ARG);
    } else {
      const long end = early ? min(line.low, right) : right;
      column = STAGE(run_singles)(KILN_ARGS line, column, end TOTALS_ARG);
    }
  }
}

#ifdef HAS_EXTENTS

// The elements from `first` up to `last`.
KILN_INLINE void STAGE(run_elements)(KILN_PARAMS Extents shape, long first, long last TOTALS_PARAM) {
  const long number = first / shape.width;
  StageLine line = {number * shape.width, number / shape.rows, number % shape.rows};
  for (; line.start < last; line.start += shape.width) {
    const bool inside = line.outer >= shape.outer_low && line.outer < shape.outer_high &&
                        line.row >= shape.row_low && line.row < shape.row_high;
    line.low = EDGES ? shape.column_low : 0;
    line.high = !EDGES ? shape.width : inside ? shape.column_high : 0;
    STAGE(run_line)(KILN_ARGS line, max(first - line.start, 0L),
                    min(last - line.start, shape.width) TOTALS_ARG);
    if (++line.row < shape.rows) continue;
    line.row = 0;
    ++line.outer;
  }
}

#endif

#undef TOTALS_PARAM
#undef TOTALS_ARG
#undef SINGLE
#undef RETURN
