// One pass over a line on a GPU, and then the next, whose text comes earlier. The TEAM items of a
// line each take every TEAM-th pack. They keep HELD packs in registers from pass to pass, the last of
// which some lack if the line is RAGGED. With none held, each pass loads the line again. The hooks:
//   Visited visit(place, Kept, Line), which holds what is kept of the element, and its total;
//   LineAfter finish(long line, bool stores, Line, Acc), where a Line holds the values of a line.

#ifndef KEPT_PACKS
#define KEPT_PACKS (HELD > 0 ? HELD : 1)

typedef struct {
  long row, start;
  uint column, width;  // The item's first column.
  bool works;          // Whether there is such a line.
  local ulong* scratch;
} Team;
#endif

// Visits the item's pack number `h`.
KILN_INLINE void STAGE(visit_at)(KILN_PARAMS Team team, uint h, const STAGE(Kept)* kept,
                                 STAGE(Line) line, STAGE(Visited)* visited) {
  STAGE(Line) lines[KILN_PACK];
#pragma unroll
  for (int k = 0; k < KILN_PACK; ++k) lines[k] = line;
  const long i = team.start + team.column + (long)h * (TEAM * KILN_PACK);
  STAGE_PACK(visit)(i, team.start, 0, team.row, 0, kept, lines, visited);
}

#if FOLDS
KILN_INLINE STAGE(Acc) STAGE(pack_total)(KILN_PARAMS const STAGE(Visited)* visited) {
  STAGE(Acc) total = visited[0].total;
#pragma unroll
  for (int k = 1; k < KILN_PACK; ++k) total = STAGE(combine)(total, visited[k].total);
  return total;
}
#endif

KILN_INLINE void STAGE(run_passes)(KILN_PARAMS Team team, const STAGE(Kept)* kept, STAGE(Line) line) {
  STAGE(KeptAfter) after[KEPT_PACKS * KILN_PACK];
  STAGE(Visited) visited[KILN_PACK];
#pragma unroll
  for (int k = 0; k < KEPT_PACKS * KILN_PACK; ++k) after[k] = KILN_ZERO(STAGE(KeptAfter));
#if FOLDS
  STAGE(Acc) total = KILN_ZERO(STAGE(Acc));
#endif
  if (team.works) {
#if HELD > 0
#pragma unroll
    for (int h = 0; h < HELD; ++h) {
      if (RAGGED && h == HELD - 1 && team.column + h * (TEAM * KILN_PACK) >= team.width) continue;
      STAGE(visit_at)(KILN_ARGS team, h, kept + h * KILN_PACK, line, visited);
#pragma unroll
      for (int k = 0; k < KILN_PACK; ++k) after[h * KILN_PACK + k] = visited[k].kept;
#if FOLDS
      const STAGE(Acc) part = STAGE(pack_total)(KILN_ARGS visited);
      total = h == 0 ? part : STAGE(combine)(total, part);
#endif
    }
#else
    const uint packs = (team.width - team.column + TEAM * KILN_PACK - 1) / (TEAM * KILN_PACK);
#if FOLDS
    STAGE(Cascade) totals;
    STAGE(cascade_clear)(&totals);
    for (uint first = 0; first < packs; first += 16) {
      STAGE(visit_at)(KILN_ARGS team, first, kept, line, visited);
      total = STAGE(pack_total)(KILN_ARGS visited);
#pragma unroll 3
      for (uint h = first + 1; h < min(first + 16, packs); ++h) {
        STAGE(visit_at)(KILN_ARGS team, h, kept, line, visited);
        total = STAGE(combine)(total, STAGE(pack_total)(KILN_ARGS visited));
      }
      STAGE(cascade_add)(KILN_ARGS &totals, total);
    }
    total = STAGE(cascade_total)(KILN_ARGS &totals);
#else
#pragma unroll 2
    for (uint h = 0; h < packs; ++h) STAGE(visit_at)(KILN_ARGS team, h, kept, line, visited);
#endif
#endif
  }

  STAGE(LineAfter) values = KILN_ZERO(STAGE(LineAfter));
#if FOLDS
  total = STAGE(kiln_team_reduce)(KILN_ARGS total, TEAM, (local STAGE(Acc)*)team.scratch);
  if (team.works) values = STAGE(finish)(team.row, team.column == 0, line, total);
#else
  if (team.works) values = STAGE(finish)(team.row, team.column == 0, line);
#endif
#if !LAST
  NEXT(run_passes)(KILN_ARGS team, after, values);
#endif
}
