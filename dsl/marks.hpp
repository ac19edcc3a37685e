// Marks: `opaque` nodes whose leaf tells a derivative something that the arithmetic does not.
#pragma once

#include "dsl/ir.hpp"

namespace kiln::detail {

/// Lowering replaces each by its first operand.
enum class Mark : std::uint16_t {
  none,
  detached,       ///< It has no slope.
  detached_once,  ///< The innermost forward derivative takes it to have no slope.
  sloped,         ///< It also changes with its second operand, at the rate of its third.
  source,         ///< In an adjoint: the gradient of what the store or output `imm` gave.
  guarded,        ///< In an adjoint: its second operand is quicker, and the same unless it is NaN.
  foreign,        ///< From here on, marks belong to the layers above, and have no slope.
};

constexpr Mark mark_of(const Node& node) {
  return node.op == Op::opaque ? static_cast<Mark>(node.leaf) : Mark::none;
}

constexpr Node marked(Mark mark, Kind kind, std::array<Id, 3> in, std::uint64_t imm = 0) {
  return {Op::opaque, kind, static_cast<std::uint16_t>(mark), in, imm};
}

constexpr void unmark(Node& node) {
  node = {.op = Op::cast, .kind = node.kind, .in = {node.in[0]}};
}

}  // namespace kiln::detail
