// Histograms: by bin index, and by even bins.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

/// Counts the values of the hook `sample` that are below `range`, in `bins` bins of equal width.
void run_histogram(Trace& trace, const Type& element, std::size_t n, std::size_t bins,
                   std::uint64_t range, CallSite site);

[[noreturn]] void refuse_bounds(long double low, long double high);

/// A sample that no bin takes.
inline constexpr std::uint64_t no_sample = ~std::uint64_t{0};

/// Spreads the values of `sample(element)` that are below `range` over the bins.
template <class In, class Counts, class F>
void count_samples(const In& in, Counts& counts, const F& sample, std::uint64_t range,
                   CallSite site) {
  using T = RangeValue<In>;
  Trace trace;
  trace_load<T>(trace, "load", in);
  trace_hook<std::uint64_t(T)>(trace, "sample", sample);
  trace_store<std::uint64_t>(trace, "store", counts);
  run_histogram(trace, type_of<T>(), in.size(), counts.size(), range, site);
}

template <class In, class Counts, class Low, class High>
void count_integers(const In& in, Counts& counts, Low low, High high, CallSite site) {
  using T = decltype(+RangeValue<In>{});
  using Limits = std::numeric_limits<T>;
  const auto origin = static_cast<std::uint64_t>(low);
  const std::uint64_t range = static_cast<std::uint64_t>(high) - origin;
  const bool too_wide = std::cmp_less(low, 0) && std::cmp_greater(high, range);
  if (std::cmp_greater_equal(low, high) || too_wide) refuse_bounds(low, high);

  // The bounds need not fit the samples' type, and then a difference could wrap into the range.
  const bool apart = std::cmp_greater(low, Limits::max()) || std::cmp_less(high, Limits::min());
  const T least = std::cmp_less(low, Limits::min()) ? Limits::min() : static_cast<T>(low);
  const T most = std::cmp_greater(high, Limits::max()) ? Limits::max() : static_cast<T>(high);
  const auto sample = [&](const auto& x) {
    const auto offset = kiln::cast<std::uint64_t>(x) - origin;
    if constexpr (sizeof(T) < 8 && sizeof(Low) < 8 && sizeof(High) < 8) {
      return offset;
    } else {
      return kiln::select((x >= least) & (x <= most), offset, kiln::constant(no_sample));
    }
  };
  count_samples(in, counts, sample, apart ? 0 : range, site);
}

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

template <class Real, class In, class Counts>
void count_reals(const In& in, Counts& counts, Real low, Real high, CallSite site) {
  const EvenBins bins(kind_of<Real>, std::integral<RangeValue<In>>, low, high, counts.size(),
                      [&] { return executor_for(counts); });
  const auto sample = [&](const auto& element) { return bins.bin_of(term(element)); };
  count_samples(in, counts, sample, counts.size(), site);
}

}  // namespace detail

/// `counts[b]` becomes the number of indices that equal `b`. Indices out of range are ignored.
template <DeviceRange In, OutputRange Counts>
void histogram(const In& bin_indices, Counts&& counts, detail::CallSite site = {}) {
  static_assert(std::integral<detail::RangeValue<In>>,
                "kiln::histogram counts integers, the indices of bins. For measurements, use "
                "kiln::histogram_even.");
  detail::count_samples(bin_indices, counts, std::identity{}, counts.size(), site);
}

/// Cuts [low, high) into `counts.size()` bins of equal width and counts the samples in each.
/// Others, and NaN, are ignored. The edges between the bins are exact.
template <DeviceRange In, OutputRange Counts, detail::PlainScalar Low, detail::PlainScalar High>
void histogram_even(const In& samples, Counts&& counts, Low low, High high,
                    detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  static_assert(detail::ScalarElement<T>, "kiln::histogram_even counts scalars.");
  if constexpr (std::integral<T> && std::integral<Low> && std::integral<High>) {
    detail::count_integers(samples, counts, +low, +high, site);
  } else {
    using Given = std::conditional_t<std::integral<T>, detail::Common<Low, High>, T>;
    using Real = std::conditional_t<std::same_as<Given, double>, double, float>;
    detail::count_reals(samples, counts, static_cast<Real>(low), static_cast<Real>(high), site);
  }
}

}  // namespace kiln
