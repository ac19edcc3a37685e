// Bins of equal width for real samples.
#pragma once

#include <kiln/algorithms/histogram.hpp>

namespace kiln::detail {

[[noreturn]] void refuse_bounds(long double low, long double high);

/// Finds the bin of a real sample, as exact arithmetic would.
class EvenBins {
 public:
  /// The bounds are values of `type`. `executor` is asked only if doubles would help.
  EvenBins(Kind type, bool integer_samples, double low, double high, std::size_t bins,
           FunctionRef<Executor()> executor);

  /// Negative outside the bounds.
  [[nodiscard]] Value<std::int64_t> bin_of(const Term& sample) const;

 private:
  template <class Real>
  [[nodiscard]] Value<std::int64_t> bin_as(const Value<Real>& x) const;

  Kind type_;
  double low_;
  double high_;
  double bins_;
  double scale_;   // Bins per unit.
  double slack_;   // How near an edge an estimate must be to need a test.
  double weight_;  // A power of two that keeps the test's products finite.
};

}  // namespace kiln::detail
