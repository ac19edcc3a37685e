// The derivative of each operation.
#pragma once

#include <cstddef>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// Whether the value of `node` varies smoothly with its `operand`-th operand, if that is a float.
bool has_slope(const Node& node, std::size_t operand);

/// Appends nodes for how much the pure node `id` changes when its `operand`-th operand changes by
/// `change`, and returns the last.
Id chain(Code& code, Sequence& out, Id id, std::size_t operand, Id change);

}  // namespace kiln::detail
