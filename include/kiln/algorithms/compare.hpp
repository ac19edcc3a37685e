// Compares two ranges, or tests the order of one: equal, mismatch, is_sorted and their kin.
#pragma once

#include <cstddef>
#include <functional>

#include <kiln/algorithms/find.hpp>
#include <kiln/algorithms/order.hpp>

namespace kiln {
namespace detail {

/// `less(a, b)`. A standard order of floats puts NaNs last, as `sort` does.
template <class Less, class A, class B>
Value<bool> sorts_before(const Less& less, const Value<A>& a, const Value<B>& b) {
  if constexpr (requires { typename CommonOf<A, B>; }) {
    using T = CommonOf<A, B>;
    return order_of<T>(less)(Value<T>(a), Value<T>(b));
  } else {
    return holds_for(less, a, b);
  }
}

template <class A, class B>
std::size_t shorter_size(const A& a, const B& b) {
  return a.size() < b.size() ? a.size() : b.size();
}

}  // namespace detail

/// The first `i` for which `same(a[i], b[i])` does not hold, or the size of the shorter range.
template <DeviceRange A, DeviceRange B, class Same = std::equal_to<>>
[[nodiscard]] std::size_t mismatch(const A& a, const B& b, const Same& same = {},
                                   detail::CallSite site = {}) {
  const auto differs = [&](const detail::IndexValue& i) {
    return !detail::holds_for(same, detail::load_element(a, i), detail::load_element(b, i));
  };
  return detail::first_index(detail::shorter_size(a, b), differs, site);
}

/// Whether the ranges have one size, and `same(a[i], b[i])` holds throughout.
template <DeviceRange A, DeviceRange B, class Same = std::equal_to<>>
[[nodiscard]] bool equal(const A& a, const B& b, const Same& same = {},
                         detail::CallSite site = {}) {
  return a.size() == b.size() && kiln::mismatch(a, b, same, site) == a.size();
}

/// Whether `a` comes before `b` in a dictionary.
template <DeviceRange A, DeviceRange B, class Less = std::less<>>
[[nodiscard]] bool lexicographical_compare(const A& a, const B& b, const Less& less = {},
                                           detail::CallSite site = {}) {
  const auto tie = [&](const auto& x, const auto& y) {
    return !detail::either(detail::holds_for(less, x, y), detail::holds_for(less, y, x));
  };
  const std::size_t at = kiln::mismatch(a, b, tie, site);
  if (at == detail::shorter_size(a, b)) return a.size() < b.size();
  const auto decides = [&](const detail::IndexValue&) {
    const detail::IndexValue i = detail::index_value(at);
    return detail::holds_for(less, detail::load_element(a, i), detail::load_element(b, i));
  };
  return detail::first_index(1, decides, site) == 0;
}

/// The length of the sorted stretch at the front.
template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] std::size_t is_sorted_until(const R& in, const Less& less = {},
                                          detail::CallSite site = {}) {
  const auto falls = [&](const auto& a, const auto& b) { return detail::sorts_before(less, b, a); };
  const std::size_t last = kiln::adjacent_find(in, falls, site);
  return last == in.size() ? last : last + 1;
}

template <DeviceRange R, class Less = std::less<>>
[[nodiscard]] bool is_sorted(const R& in, const Less& less = {}, detail::CallSite site = {}) {
  return kiln::is_sorted_until(in, less, site) == in.size();
}

/// Whether the elements for which `predicate` holds all come before the others.
template <DeviceRange R, class P>
[[nodiscard]] bool is_partitioned(const R& in, const P& predicate, detail::CallSite site = {}) {
  const auto rises = [&](const auto& a, const auto& b) {
    return detail::holds_for(predicate, a) < detail::holds_for(predicate, b);
  };
  return kiln::adjacent_find(in, rises, site) == in.size();
}

namespace async {

template <DeviceRange A, DeviceRange B, class Same = std::equal_to<>>
[[nodiscard]] Scalar<bool> equal(const A& a, const B& b, const Same& same = {},
                                 detail::CallSite site = {}) {
  if (a.size() != b.size()) return Scalar<bool>(detail::executor_for(a), false);
  return async::all_of(detail::mapped_pairs("equal", a, b, same), std::identity{}, site);
}

}  // namespace async

KILN_DETAIL_ON_EXECUTOR(mismatch)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(equal)
KILN_DETAIL_ON_EXECUTOR(lexicographical_compare)
KILN_DETAIL_ON_EXECUTOR(is_sorted_until)
KILN_DETAIL_ON_EXECUTOR(is_sorted)
KILN_DETAIL_ON_EXECUTOR(is_partitioned)

}  // namespace kiln
