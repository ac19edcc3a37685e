// The shuffles, reductions and scans of a warp and of a group, for one type and operator. A program
// may hold this text several times, each after its own KILN_NAME, KILN_VALUE and KILN_COMBINE.
// Follows warp.cl.

#if KILN_SHUFFLES

// A lane that does not exist gives any value.
KILN_INLINE KILN_VALUE KILN_NAME(kiln_sub_group_shuffle)(KILN_VALUE value, uint lane) {
  union {
    uint words[(sizeof(KILN_VALUE) + 3) / 4];
    KILN_VALUE value;
  } cut = {{0}};
  cut.value = value;
#pragma unroll
  for (uint w = 0; w < (sizeof(KILN_VALUE) + 3) / 4; ++w) {
    cut.words[w] = kiln_sub_group_word(cut.words[w], lane);
  }
  return cut.value;
}

// To the first lane. Here and below, the items from the rank `valid` on take no part.
KILN_INLINE KILN_VALUE KILN_NAME(kiln_sub_group_reduce)(KILN_PARAMS KILN_VALUE value, uint valid) {
  const uint rank = kiln_rank();
  const uint lane = rank % KILN_SUB_GROUP;
  for (uint step = 1; step < KILN_SUB_GROUP; step *= 2) {
    const KILN_VALUE right = KILN_NAME(kiln_sub_group_shuffle)(value, lane + step);
    if (lane + step < KILN_SUB_GROUP && rank + step < valid) value = KILN_COMBINE(value, right);
  }
  return value;
}

// Inclusive.
KILN_INLINE KILN_VALUE KILN_NAME(kiln_sub_group_scan)(KILN_PARAMS KILN_VALUE value, uint valid) {
  const uint rank = kiln_rank();
  const uint lane = rank % KILN_SUB_GROUP;
  for (uint step = 1; step < KILN_SUB_GROUP; step *= 2) {
    const KILN_VALUE left = KILN_NAME(kiln_sub_group_shuffle)(value, lane - step);
    if (lane >= step && rank < valid) value = KILN_COMBINE(left, value);
  }
  return value;
}

#endif

KILN_INLINE KILN_VALUE KILN_NAME(kiln_shuffle)(KILN_VALUE value, uint lane,
                                               local KILN_VALUE* scratch) {
#if KILN_PTX
  return KILN_NAME(kiln_sub_group_shuffle)(value, lane);
#else
  scratch[kiln_rank()] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = scratch[kiln_rank() - kiln_lane() + min(lane, kiln_warp_lanes() - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
#endif
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_warp_scan)(KILN_PARAMS KILN_VALUE value,
                                                 local KILN_VALUE* scratch) {
#if KILN_PTX
  return KILN_NAME(kiln_sub_group_scan)(KILN_ARGS value, KILN_GROUP_SIZE);
#else
  const uint first = kiln_rank() - kiln_lane();
  scratch[kiln_rank()] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = scratch[first];
  for (uint k = first + 1; k <= kiln_rank(); ++k) value = KILN_COMBINE(value, scratch[k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
#endif
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_warp_reduce)(KILN_PARAMS KILN_VALUE value,
                                                   local KILN_VALUE* scratch) {
  value = KILN_NAME(kiln_warp_scan)(KILN_ARGS value, scratch);
  return KILN_NAME(kiln_shuffle)(value, kiln_warp_lanes() - 1, scratch);
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_group_broadcast)(KILN_VALUE value, uint rank,
                                                       local KILN_VALUE* scratch) {
  if (kiln_rank() == rank) scratch[0] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_group_reduce)(KILN_PARAMS KILN_VALUE value, uint valid,
                                                    local KILN_VALUE* scratch) {
  const uint rank = kiln_rank();
  const uint width = KILN_SUB_GROUP;
#if KILN_SHUFFLES
  const uint spacing = 1;
  value = KILN_NAME(kiln_sub_group_reduce)(KILN_ARGS value, valid);
  if (rank % width == 0 && rank < valid) scratch[rank / width] = value;
#else
  const uint spacing = width;
  if (rank < valid) scratch[rank] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank * width < valid) {
    const uint end = min(rank * width + width, valid);
    value = scratch[rank * width];
    for (uint k = rank * width + 1; k < end; ++k) value = KILN_COMBINE(value, scratch[k]);
    scratch[rank * width] = value;
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank == 0) {
    for (uint part = 1; part * width < valid; ++part) {
      value = KILN_COMBINE(value, scratch[part * spacing]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_team_reduce)(KILN_PARAMS KILN_VALUE value, uint team,
                                                   local KILN_VALUE* scratch) {
  const uint rank = kiln_rank();
  if (team == 1) return value;
#if KILN_PTX
  const uint lane = kiln_lane();
  uint width = min(team, (uint)KILN_WARP);
#pragma unroll
  for (int round = 0; round < (team > KILN_WARP ? 2 : 1); ++round) {
    if (round == 1) {
      if (lane == 0) scratch[rank / KILN_WARP] = value;
      width = team / KILN_WARP;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = scratch[rank / team * width + lane % width];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint step = 1; step < width; step *= 2) {
      value = KILN_COMBINE(value, KILN_NAME(kiln_sub_group_shuffle)(value, lane ^ step));
    }
  }
  // The lanes have met their operands in different orders, which can choose another zero or NaN.
  return KILN_NAME(kiln_sub_group_shuffle)(value, lane & -width);
#elif KILN_SHUFFLES
  // The largest power of two that divides both, since a sub-group may have any width.
  const uint width = (team | KILN_SUB_GROUP) & -(team | KILN_SUB_GROUP);
  const uint lane = rank % KILN_SUB_GROUP;
  for (uint step = 1; step < width; step *= 2) {
    value = KILN_COMBINE(value, KILN_NAME(kiln_sub_group_shuffle)(value, lane ^ step));
  }
  if (width == team) return KILN_NAME(kiln_sub_group_shuffle)(value, lane & -width);
  if (rank % width == 0) scratch[rank / width] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = (rank & -team) / width;
  value = scratch[first];
  for (uint k = 1; k < team / width; ++k) value = KILN_COMBINE(value, scratch[first + k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
#else
  // No barrier stands in a loop, which PoCL 7 gets wrong here.
  const uint width = min(team, (uint)KILN_FULL_WARP);
  const uint first = rank & -team;
  scratch[rank] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank - first < width) {
    for (uint k = rank + width; k < first + team; k += width) value = KILN_COMBINE(value, scratch[k]);
    scratch[rank] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  value = scratch[first];
  for (uint k = 1; k < width; ++k) value = KILN_COMBINE(value, scratch[first + k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
#endif
}

KILN_INLINE KILN_VALUE KILN_NAME(kiln_group_scan)(KILN_PARAMS KILN_VALUE value, uint valid,
                                                  KILN_VALUE* total, local KILN_VALUE* scratch) {
  const uint rank = kiln_rank();
  const uint width = KILN_SUB_GROUP;
  const uint lane = rank % width;
#if KILN_SHUFFLES
  value = KILN_NAME(kiln_sub_group_scan)(KILN_ARGS value, valid);
  if (rank < valid && (lane == width - 1 || rank == valid - 1)) scratch[rank / width] = value;
  value = KILN_NAME(kiln_sub_group_shuffle)(value, lane - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  KILN_VALUE parts = scratch[0];
  KILN_VALUE earlier_parts = parts;
  for (uint part = 1; part * width < valid; ++part) {
    if (part == rank / width) earlier_parts = parts;
    parts = KILN_COMBINE(parts, scratch[part]);
  }
  if (rank >= width && rank < valid) {
    value = lane == 0 ? earlier_parts : KILN_COMBINE(earlier_parts, value);
  }
  *total = parts;
#else
  if (rank < valid) scratch[rank] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank * width < valid) {
    local KILN_VALUE* const part = scratch + rank * width;
    const uint count = valid - rank * width;
    KILN_VALUE running = part[0];
    for (uint k = 1; k < width; ++k) {
      if (k < count) {
        running = KILN_COMBINE(running, part[k]);
        part[k] = running;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // The last place of each part then gets the total of all up to it.
  if (rank == 0 && width < valid) {
    KILN_VALUE running = scratch[width - 1];
    for (uint first = width; first < valid; first += width) {
      const uint last = min(first + width, valid) - 1;
      running = KILN_COMBINE(running, scratch[last]);
      scratch[last] = running;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rank != 0 && rank < valid) {
    value = scratch[rank - 1];
    if (lane != 0 && rank >= width) value = KILN_COMBINE(scratch[rank - lane - 1], value);
  }
  *total = scratch[valid - 1];
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

#undef KILN_NAME
#undef KILN_VALUE
#undef KILN_COMBINE
