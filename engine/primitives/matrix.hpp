// The primitives of matrix units, or tensor cores. They are for a fixed group of whole warps.
//
// add_matrix_blocks. A word is a double, a float that is rounded to TF32, or two halves that follow
// each other in depth. Other devices emulate them, which only tests have a use for
//   KILN_BLOCK, KILN_BLOCK_DEPTH     The side of a block of totals, and the words that one product
//                                    sums over
//   KILN_BLOCK_ITEMS                 The items that share a block. Each has KILN_BLOCK_ROWS_EACH x
//                                    KILN_BLOCK_COLUMNS_EACH neighbouring totals
//   kiln_block_row(), kiln_block_column()    Where those start
//   kiln_load_fragment(corner, pitch)        An operand, from KILN_BLOCK_DEPTH local lines
//   kiln_zero_fragment()                     One of zeros
//   kiln_multiply_fragments(a, b, upper, lower)  Adds a product to the item's two rows
//
// add_matrix_teams, for halves and `MatrixUnits::teams`. The program needs the wider target
//   KILN_TEAM, kiln_team()           The items of a team, and the number of an item's team
//   kiln_wide_memory()               The address of local memory beyond the device's stated limit.
//                                    Call it once. It is used in lines of KILN_LINE halves
//   kiln_piece_offset(line, piece)   Where the 16 bytes number `piece` of a line belong
//   kiln_copy_piece(to, from)        Starts to copy them. kiln_copy_part_of_piece adds zeros
//   kiln_await_copies()              Waits for this item's
//   kiln_open_gate(gate, arrivals)   A gate opens each time that it has had so many arrivals
//   kiln_arrive_at_gate(gate), kiln_arrive_after_copies(gate)
//   kiln_await_gate(gate, parity)    Waits for an opening whose number, from 0, has that parity
//   kiln_start_team_product(totals, left, right, adds)
//       Starts a product of KILN_TEAM_ROWS rows over a depth of KILN_LINE. The lines of a deep side
//       run in depth. Those of another come in blocks of KILN_LINE, one line for each depth
//   kiln_await_earlier_team_products()       Waits for all but the last
//   kiln_await_team_products(totals)         Waits for all
//   kiln_put_team_totals(totals, to, pitch)  Stores 16 of an item's, which are 32 columns of its
//                                    warp's KILN_BLOCK rows
//   kiln_block_barrier()             Orders local memory within a warp
#pragma once

#include "engine/skeleton.hpp"

namespace kiln::detail {

/// The totals of one block that an item has, and the items that share it, as a grid.
struct MatrixBlock {
  static constexpr std::size_t rows_each = 2, columns_each = 4, down = 8, across = 4, depth = 8;
};

struct MatrixTeam {
  static constexpr std::size_t items = 128, rows = 64, line = 64;
  static constexpr std::size_t least_columns = 64, most_columns = 256;
  /// What the wider target leaves of its local memory, beside a kernel's own arrays.
  static constexpr std::size_t wide_bytes = 192 << 10;

  std::size_t columns;
  bool left_deep, right_deep;
};

/// The words to add to a line of local memory, so that a fragment's loads meet in no bank.
constexpr std::size_t fragment_padding(std::size_t word_bytes) { return 32 / word_bytes; }

/// `operand` is f16, f32 or f64.
void add_matrix_blocks(Skeleton& skeleton, Kind operand, const DeviceTraits& device);
void add_matrix_teams(Skeleton& skeleton, const MatrixTeam& team, const DeviceTraits& device);

}  // namespace kiln::detail
