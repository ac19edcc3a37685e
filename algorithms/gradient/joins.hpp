// The operators of folds that have a derivative: sums and extremes, scalar by scalar.
#pragma once

#include <optional>
#include <vector>

#include <kiln/ranges/any_range.hpp>

#include "algorithms/fold/scalar_folds.hpp"

namespace kiln::detail::gradient {

/// What `combine` does to each scalar of its type. Empty if it does anything else to one.
std::vector<ScalarFold> joins_of(const AnyFunction& combine);

/// The new buffer that `out` fills, if it stores each total there in order, and at most adds zero.
std::optional<Span> plain_output(const AnyRange& out);

/// In a trace, joins the first half of `both` with the second.
void join_leaves(const std::vector<ScalarFold>& joins, Leaves both, std::span<Term> result);

/// In a trace, whether two floats are equal, or both NaN.
Value<bool> is_same_number(Kind kind, const Term& a, const Term& b);

/// A fold that finds the first element with an extreme, or with a NaN that is not skipped. Its
/// functions are for traces.
class ArgExtreme {
 public:
  /// Among `count` elements of that kind.
  ArgExtreme(ScalarFold join, Kind kind, std::size_t count);

  [[nodiscard]] const Type& type() const;
  void enter(const Term& value, const IndexValue& i, std::span<Term> entry) const;
  void join(Leaves both, std::span<Term> best) const;
  /// The index of a total of the fold.
  [[nodiscard]] IndexValue winner(Leaves best) const;

 private:
  ScalarFold join_;
  Kind kind_;
  bool packed_;  // Whether an entry is one integer, of which the greatest wins.
};

}  // namespace kiln::detail::gradient
