// Where a reduction along an axis is offered to the contractions.
#pragma once

#include <kiln/algorithms/axis.hpp>

namespace kiln::detail::contraction {

/// Runs or holds the reduction if it is a contraction, or if it can join the one that computes its
/// input. If it returns false, the caller runs it.
bool try_to_reduce(const Executor& executor, const Lines& lines, const Fold& fold);

}  // namespace kiln::detail::contraction
