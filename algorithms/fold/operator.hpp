// What the host side of a fold reads off its operator.
#pragma once

#include <kiln/dsl/trace.hpp>

namespace kiln::detail {

/// Whether the hook `combine` keeps a sum of floats, which a long chain would round away. An addend
/// that is a product, as in a product of matrices, makes no such sum.
bool sums_floats(const Trace& trace);

}  // namespace kiln::detail
