// The operators of folds that have a derivative: sums and extremes, scalar by scalar.
#pragma once

#include <vector>

#include <kiln/dsl/any_function.hpp>

namespace kiln::detail::gradient {

enum class Join : std::uint8_t { sum, least, greatest };

/// What `combine` does to each scalar of its type. Empty if it does anything else to one.
std::vector<Join> joins_of(const AnyFunction& combine);

/// In a trace: whether an extreme takes `b` rather than `a`. A NaN beats any number.
Term beats(Join join, const Term& b, const Term& a);

/// In a trace, joins the first half of `both` with the second.
void join_leaves(const std::vector<Join>& joins, Leaves both, std::span<Term> result);

}  // namespace kiln::detail::gradient
