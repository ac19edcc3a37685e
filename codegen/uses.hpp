// Decides which values need a name in the printed source.
#pragma once

#include <vector>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// By node: whether its expression can be written where it is used. That holds for a value with one
/// use and no statement in between, and for a variable's value while the variable keeps it. An
/// atomic is a statement, and needs no name only if nothing uses it.
std::vector<bool> find_inlinable(const Code& code);

}  // namespace kiln::detail
