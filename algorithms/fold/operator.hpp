// The hooks of a fold, and what its planner reads off its operator.
#pragma once

#include <kiln/algorithms/fold.hpp>

namespace kiln::detail {

/// Records the hooks `load` and `store`, and those of `trace_operator`.
void trace_fold(Trace& trace, const Fold& fold);
/// Records the hook `combine`, and `initial` if the fold has such a value.
void trace_operator(Trace& trace, const Fold& fold);

/// Whether the hook `combine` keeps a sum of floats, which a long chain would round away. An addend
/// that is a product, as in a product of matrices, makes no such sum.
bool sums_floats(const Trace& trace);

}  // namespace kiln::detail
