// The derivative of each operation.
#pragma once

#include <array>
#include <cstddef>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// Whether the value of `node` varies smoothly with its `operand`-th operand, if that is a float.
bool has_slope(const Node& node, std::size_t operand);

/// Whether `node` is `<` or one of its kin, on floats.
inline bool orders_floats(const Code& code, const Node& node) {
  return node.op >= Op::less && node.op <= Op::greater_equal && is_float(code[node.in[0]].kind);
}

/// Where a math function has a corner.
enum class Corner { none, first_is_zero, both_are_zero, both_are_equal };
Corner corner_of(const Node& node);

/// How one operand of a node changes.
struct Tangent {
  std::size_t operand;
  Id change;
  bool tame;  ///< Whether the change is finite wherever the values are.
  /// How the first two operands change on the way out of a corner, if the node has one.
  std::array<Id, 2> way_out;
  /// Whether the slope is not differentiated again, and the node's value is not otherwise needed.
  bool alone = false;
};

/// Appends nodes for how much the pure node `id` changes with that operand, and returns the last.
Id chain(Code& code, Sequence& out, Id id, const Tangent& tangent);

}  // namespace kiln::detail
