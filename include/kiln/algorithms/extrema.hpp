// Where the least and the greatest elements are: min_element, max_element and minmax_element.
//
// An empty range gives 0, its size. Under the default order a NaN is both the least and the
// greatest element, as for `min_value` and `max_value`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include <kiln/algorithms/reduce.hpp>

namespace kiln {
namespace detail {

/// An element and its position.
template <class T>
using Located = std::pair<T, std::int64_t>;

enum class Extreme { first_least, first_greatest, last_greatest };

/// Chooses between two `Located` elements. Ties go by position, so it commutes.
template <Extreme Wanted, class Less>
struct Choose {
  template <class T>
  Value<Located<T>> operator()(const Value<Located<T>>& a, const Value<Located<T>>& b) const {
    const auto wins_tie =
        Wanted == Extreme::last_greatest ? a.second < b.second : b.second < a.second;
    const auto take_b = either(beats(b.first, a.first), both(!beats(a.first, b.first), wins_tie));
    return kiln::select(take_b, b, a);
  }

  template <class T>
  [[nodiscard]] Value<bool> beats(const Value<T>& x, const Value<T>& y) const {
    const auto ahead =
        Wanted == Extreme::first_least ? holds_for(less, x, y) : holds_for(less, y, x);
    if constexpr (std::same_as<Less, std::less<>> && ScalarElement<T> && !std::integral<T>) {
      return either(ahead, both(x != x, y == y));
    } else {
      return ahead;
    }
  }

  const Less& less;
};

template <Extreme Wanted, class R, class Less>
Scalar<std::size_t> locate_extreme(const R& in, const Less& less, CallSite site) {
  using Best = Located<RangeValue<R>>;
  if (in.size() == 0) return {executor_for(in), 0};
  const auto load = [&](const IndexValue& i) { return kiln::make_pair(load_element(in, i), i); };
  const auto position = [](const Value<Best>& best) {
    return kiln::cast<std::size_t>(best.second);
  };
  return fold<Best>(tabulated(in.size(), load), Choose<Wanted, Less>{less}, position, site, true);
}

}  // namespace detail

namespace async {

template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] Scalar<std::size_t> min_element(const R& in, const Less& less = {},
                                              detail::CallSite site = {}) {
  return detail::locate_extreme<detail::Extreme::first_least>(in, less, site);
}

template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] Scalar<std::size_t> max_element(const R& in, const Less& less = {},
                                              detail::CallSite site = {}) {
  return detail::locate_extreme<detail::Extreme::first_greatest>(in, less, site);
}

template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] Scalar<std::pair<std::size_t, std::size_t>> minmax_element(
    const R& in, const Less& less = {}, detail::CallSite site = {}) {
  using detail::Choose, detail::Extreme;
  using Best = detail::Located<detail::RangeValue<R>>;
  using Both = Value<std::pair<Best, Best>>;
  if (in.size() == 0) return {detail::executor_for(in), {0, 0}};
  const auto load = [&](const detail::IndexValue& i) {
    const auto one = kiln::make_pair(detail::load_element(in, i), i);
    return kiln::make_pair(one, one);
  };
  const auto join = [&](const Both& a, const Both& b) {
    return kiln::make_pair(Choose<Extreme::first_least, Less>{less}(a.first, b.first),
                           Choose<Extreme::last_greatest, Less>{less}(a.second, b.second));
  };
  const auto positions = [](const Both& best) {
    return kiln::make<std::pair<std::size_t, std::size_t>>(best.first.second, best.second.second);
  };
  return detail::fold<std::pair<Best, Best>>(detail::tabulated(in.size(), load), join, positions,
                                             site, true);
}

}  // namespace async

/// The index of the first least element.
template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] std::size_t min_element(const R& in, const Less& less = {},
                                      detail::CallSite site = {}) {
  return async::min_element(in, less, site).get(site);
}

/// The index of the first greatest element.
template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] std::size_t max_element(const R& in, const Less& less = {},
                                      detail::CallSite site = {}) {
  return async::max_element(in, less, site).get(site);
}

/// The indices of the first least element and of the last greatest, in one pass.
template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] std::pair<std::size_t, std::size_t> minmax_element(const R& in, const Less& less = {},
                                                                 detail::CallSite site = {}) {
  return async::minmax_element(in, less, site).get(site);
}

KILN_DETAIL_REDUCTION_ON_EXECUTOR(min_element)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(max_element)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(minmax_element)

}  // namespace kiln
