// Histograms: by bin index, and by even bins.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

/// A bound of any integer type.
struct IntegerBound {
  template <std::integral I>
  explicit IntegerBound(I number)
      : natural(std::cmp_greater_equal(number, 0)),
        bits(static_cast<std::uint64_t>(number)),
        narrow(sizeof(I) < 8) {}

  bool natural;  ///< Whether it is at least zero.
  std::uint64_t bits;
  bool narrow;
};

// In each of these, `counts` takes 64-bit numbers.
void count_indices(const AnyRange& indices, const AnyRange& counts, CallSite site);
void count_integers(const AnyRange& samples, const AnyRange& counts, IntegerBound low,
                    IntegerBound high, CallSite site);
/// The bounds are values of the kind `real`.
void count_reals(const AnyRange& samples, const AnyRange& counts, Kind real, double low,
                 double high, CallSite site);

}  // namespace detail

/// `counts[b]` becomes the number of indices that equal `b`. Indices out of range are ignored.
template <DeviceRange In, OutputRange Counts>
void histogram(const In& bin_indices, Counts&& counts, detail::CallSite site = {}) {
  static_assert(std::integral<detail::RangeValue<In>>,
                "kiln::histogram counts integers, the indices of bins. For measurements, use "
                "kiln::histogram_even.");
  detail::count_indices(detail::AnyRange::input(bin_indices),
                        detail::AnyRange::output<std::uint64_t>(counts), site);
}

/// Cuts [low, high) into `counts.size()` bins of equal width and counts the samples in each.
/// Others, and NaN, are ignored. The edges between the bins are exact.
template <DeviceRange In, OutputRange Counts, detail::PlainScalar Low, detail::PlainScalar High>
void histogram_even(const In& samples, Counts&& counts, Low low, High high,
                    detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  static_assert(detail::ScalarElement<T>, "kiln::histogram_even counts scalars.");
  const auto in = detail::AnyRange::input(samples);
  const auto out = detail::AnyRange::output<std::uint64_t>(counts);
  if constexpr (std::integral<T> && std::integral<Low> && std::integral<High>) {
    detail::count_integers(in, out, detail::IntegerBound(+low), detail::IntegerBound(+high), site);
  } else {
    using Given = std::conditional_t<std::integral<T>, detail::Common<Low, High>, T>;
    using Real = std::conditional_t<std::same_as<Given, double>, double, float>;
    detail::count_reals(in, out, detail::kind_of<Real>, static_cast<Real>(low),
                        static_cast<Real>(high), site);
  }
}

}  // namespace kiln
