// A product of halves on matrix units that read local memory by themselves. A group stays for many
// tiles. One of its teams copies the operands into a ring of stages, and runs ahead into the next
// tile while the two others, each with half of the rows, multiply and store.
//
// Both operands lie in aligned memory. A stage has LEFT_TILE + RIGHT_TILE lines of KILN_LINE
// halves, which are neighbours in memory: in depth if the side is DEEP, else along the tile.

#define STAGE_BYTES ((LEFT_TILE + RIGHT_TILE) * KILN_LINE_BYTES)
#define LINES_AT_ONCE (KILN_TEAM / KILN_LINE_PIECES)
#define CHUNK 32  // The columns that a warp passes through local memory at a time.
#define CHUNK_PITCH (CHUNK + 8)

// A place in the ring, and how often it has been gone round.
typedef struct {
  uint stage, parity;
} Turn;

KILN_INLINE Turn next_turn(Turn turn) {
  const bool wraps = turn.stage + 1 == STAGES;
  return (Turn){wraps ? 0 : turn.stage + 1, turn.parity ^ wraps};
}

// `corner` is the operand's element at the tile's first place and the step's first depth. From
// there, `extent` places and `depth` are left, and what lies beyond is filled with zeros.
KILN_INLINE void copy_side(uint lines, global const ushort* corner, long stride, int tile,
                           bool deep, int extent, int depth) {
  const int piece = get_local_id(0) % KILN_LINE_PIECES;
  const int line = get_local_id(0) / KILN_LINE_PIECES;
  const int near = piece * (KILN_LINE / KILN_LINE_PIECES);
  const uint to = lines + kiln_piece_offset(line, piece);
  global const ushort* const from = corner + line * stride + near;
  const int blocks = deep ? 1 : tile / KILN_LINE;
  const int block_lines = deep ? tile : KILN_LINE;
  if (extent >= tile && depth >= KILN_LINE) {
    UNROLLED for (int n = 0; n < block_lines; n += LINES_AT_ONCE) {
      UNROLLED for (int b = 0; b < blocks; ++b) {
        kiln_copy_piece(to + (b * KILN_LINE + n) * KILN_LINE_BYTES,
                        from + n * stride + b * KILN_LINE);
      }
    }
    return;
  }
  UNROLLED for (int b = 0; b < blocks; ++b) {
    const int bytes = clamp(2 * ((deep ? depth : extent - b * KILN_LINE) - near), 0, 16);
    UNROLLED for (int n = 0; n < block_lines; n += LINES_AT_ONCE) {
      kiln_copy_part_of_piece(to + (b * KILN_LINE + n) * KILN_LINE_BYTES,
                              from + n * stride + b * KILN_LINE,
                              line + n < (deep ? extent : depth) ? bytes : 0);
    }
  }
}

// The totals pass through local memory, so that each item stores a pack of neighbours and the code
// of one chunk serves them all.
KILN_INLINE void store_totals(KILN_PARAMS Tile tile, long rows, long columns, const float* totals,
                              local float* room) {
  const int lane = get_local_id(0) % KILN_BLOCK_ITEMS;
  const long first_row = tile.row + (get_local_id(0) - KILN_TEAM) / KILN_BLOCK_ITEMS * KILN_BLOCK;
  KILN_SELDOM for (int chunk = 0; chunk < RIGHT_TILE / CHUNK; ++chunk) {
#define PUT_CHUNK(n) \
  if (chunk == (n)) kiln_put_team_totals(totals + (n)*CHUNK / 2, room, CHUNK_PITCH)
    REPEAT(RIGHT_TILE / CHUNK, PUT_CHUNK)
    kiln_block_barrier();
    UNROLLED_BY(2) for (int n = 0; n < KILN_BLOCK * CHUNK; n += KILN_BLOCK_ITEMS * KILN_PACK) {
      const uint place = n + lane * KILN_PACK;
      const long row = first_row + place / CHUNK;
      const long column = tile.column + chunk * CHUNK + place % CHUNK;
      typedef struct {
        float at[KILN_PACK];
      } __attribute__((aligned(KILN_PACK < 4 ? 4 * KILN_PACK : 16))) Pack;
      const Pack pack = *(local const Pack*)(room + place / CHUNK * CHUNK_PITCH + place % CHUNK);
      if (row >= rows || column >= columns) continue;
      store_pack_at(KILN_ARGS tile.outer, row, tile.outer * rows + row, columns, column, pack.at);
    }
    kiln_block_barrier();
  }
}

kernel KILN_GROUP(GROUP) void contract(KILN_PARAMS SHAPE_PARAMS global const ushort* left_memory,
                                       long left_stride, global const ushort* right_memory,
                                       long right_stride, uint tiles, uint row_tiles,
                                       uint column_tiles) {
  local float rooms[LEFT_TILE * CHUNK_PITCH] __attribute__((aligned(16)));
  local ulong filled[STAGES], emptied[STAGES];
  const uint ring = kiln_wide_memory();
  if (get_local_id(0) < STAGES) {
    kiln_open_gate(filled + get_local_id(0), KILN_TEAM);
    kiln_open_gate(emptied + get_local_id(0), LEFT_TILE / KILN_BLOCK);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint team = kiln_team();
  Turn turn = {0, 0};
  if (team == 0) {
    KILN_SELDOM for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
      const Tile tile = tile_of(batches, rows, columns, depth, span, number, LEFT_TILE, RIGHT_TILE,
                                row_tiles, column_tiles);
      global const ushort* left =
          left_memory + left_start(tile.batch) +
          (LEFT_DEEP ? tile.row * left_stride + tile.k : tile.k * left_stride + tile.row);
      global const ushort* right =
          right_memory + right_start(tile.batch) +
          (RIGHT_DEEP ? tile.column * right_stride + tile.k : tile.k * right_stride + tile.column);
      const int height = tile.last_row - tile.row;
      const int width = min((long)RIGHT_TILE, columns - tile.column);
      KILN_SELDOM for (int rest = tile.last_k - tile.k; rest > 0; rest -= KILN_LINE) {
        const uint stage = ring + turn.stage * STAGE_BYTES;
        kiln_await_gate(emptied + turn.stage, turn.parity ^ 1);
        copy_side(stage, left, left_stride, LEFT_TILE, LEFT_DEEP, height, rest);
        copy_side(stage + LEFT_TILE * KILN_LINE_BYTES, right, right_stride, RIGHT_TILE, RIGHT_DEEP,
                  width, rest);
        kiln_arrive_after_copies(filled + turn.stage);
        left += KILN_LINE * (LEFT_DEEP ? 1 : left_stride);
        right += KILN_LINE * (RIGHT_DEEP ? 1 : right_stride);
        turn = next_turn(turn);
      }
    }
    kiln_await_copies();
    return;
  }
  const bool speaks_for_warp = get_local_id(0) % KILN_BLOCK_ITEMS == 0;
  float totals[RIGHT_TILE / 2] = {0};
  KILN_SELDOM for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
    const Tile tile = tile_of(batches, rows, columns, depth, span, number, LEFT_TILE, RIGHT_TILE,
                              row_tiles, column_tiles);
    const int steps = (tile.last_k - tile.k + KILN_LINE - 1) / KILN_LINE;
    uint before = 0;
    int s = 0;
    KILN_SELDOM do {
      const uint stage = ring + turn.stage * STAGE_BYTES;
      kiln_await_gate(filled + turn.stage, turn.parity);
      kiln_start_team_product(totals, stage + (team - 1) * KILN_TEAM_ROWS * KILN_LINE_BYTES,
                              stage + LEFT_TILE * KILN_LINE_BYTES, s != 0);
      kiln_await_earlier_team_products();
      if (s != 0 && speaks_for_warp) kiln_arrive_at_gate(emptied + before);
      before = turn.stage;
      turn = next_turn(turn);
    }
    while (++s < steps);
    kiln_await_team_products(totals);
    if (speaks_for_warp) kiln_arrive_at_gate(emptied + before);
    const uint warp = (get_local_id(0) - KILN_TEAM) / KILN_BLOCK_ITEMS;
    store_totals(KILN_ARGS tile, rows, columns, totals, rooms + warp * KILN_BLOCK * CHUNK_PITCH);
  }
}
