// Binary searches, for one value or for a range of them: lower_bound, upper_bound and their kin.
//
// On a range that is not sorted they give some position from 0 to its size.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include <kiln/algorithms/compare.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/ranges/places.hpp>

namespace kiln {
namespace detail {

[[noreturn]] void refuse_positions(const char* algorithm, std::size_t position,
                                   std::uint64_t largest);

/// The number of elements at the front for which `before` holds, in a trace. The steps depend on
/// the size alone, so neighbouring items never part ways.
template <class R, class P>
IndexValue bisect(const R& in, const P& before) {
  const auto one = constant(std::int64_t{1});
  Var<std::int64_t> passed;
  Var<std::int64_t> left(index_value(in.size()));
  loop_while([&] { return left >= one; },
             [&] {
               const IndexValue half = left >> one;
               passed +=
                   kiln::select(holds_at(in, passed + half, before), left - half, IndexValue());
               left = half;
             });
  return IndexValue(passed);
}

// Each of these is what an algorithm finds for one value.
inline constexpr auto find_lower = [](const auto& in, const auto& value, const auto& less) {
  return bisect(in, [&](const auto& v) { return sorts_before(less, v, value); });
};

inline constexpr auto find_upper = [](const auto& in, const auto& value, const auto& less) {
  return bisect(in, [&](const auto& v) { return !sorts_before(less, value, v); });
};

inline constexpr auto find_both = [](const auto& in, const auto& value, const auto& less) {
  const IndexValue first = find_lower(in, value, less);
  return kiln::make_pair(first, find_upper(in, value, less));
};

inline constexpr auto find_equal = [](const auto& in, const auto& value, const auto& less) {
  const auto is_there = [&](const IndexValue& i) {
    return i < index_value(in.size()) && !sorts_before(less, value, load_element(in, i));
  };
  return call(is_there, find_lower(in, value, less));
};

template <class Result, class Find, class R, class X, class Less>
Result bound_of(const Find& find, const R& in, const X& value, const Less& less, CallSite site) {
  const auto answer = [&](const IndexValue&) {
    return kiln::cast<Result>(find(in, broadcast_value(value), less));
  };
  return computed_scalar(executor_for(in), answer, site).get(site);
}

template <class Out>
void require_positions(const char* algorithm, std::size_t size) {
  using I = RangeValue<Out>;
  static_assert(std::integral<I>, "Positions are integers, so the output must hold integers.");
  constexpr auto largest = static_cast<std::uint64_t>(std::numeric_limits<I>::max());
  if (size > largest) refuse_positions(algorithm, size, largest);
}

template <class Find, class R, class Values, class Out, class Less>
void bounds_of(const char* algorithm, const Find& find, const R& in, const Values& values, Out& out,
               const Less& less, CallSite site) {
  const auto answer = [&](const IndexValue& i) { return find(in, load_element(values, i), less); };
  assign(out, tabulated(values.size(), answer), algorithm, site);
}

}  // namespace detail

/// The first element for which `predicate` does not hold, in a range that it partitions.
template <DeviceRange R, class P>
[[nodiscard]] std::size_t partition_point(const R& in, const P& predicate,
                                          detail::CallSite site = {}) {
  const auto point = [&](const detail::IndexValue&) { return detail::bisect(in, predicate); };
  return detail::computed_scalar(detail::executor_for(in), point, site).get(site);
}

/// The first element that is not before `value`.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>, class Less = std::less<>>
[[nodiscard]] std::size_t lower_bound(const R& sorted, const X& value, const Less& less = {},
                                      detail::CallSite site = {}) {
  return detail::bound_of<std::size_t>(detail::find_lower, sorted, value, less, site);
}

/// The first element that is after `value`.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>, class Less = std::less<>>
[[nodiscard]] std::size_t upper_bound(const R& sorted, const X& value, const Less& less = {},
                                      detail::CallSite site = {}) {
  return detail::bound_of<std::size_t>(detail::find_upper, sorted, value, less, site);
}

/// Both bounds.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>, class Less = std::less<>>
[[nodiscard]] auto equal_range(const R& sorted, const X& value, const Less& less = {},
                               detail::CallSite site = {}) {
  return detail::bound_of<std::pair<std::size_t, std::size_t>>(detail::find_both, sorted, value,
                                                               less, site);
}

/// Whether some element is neither before nor after `value`.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>, class Less = std::less<>>
[[nodiscard]] bool binary_search(const R& sorted, const X& value, const Less& less = {},
                                 detail::CallSite site = {}) {
  return detail::bound_of<bool>(detail::find_equal, sorted, value, less, site);
}

/// `out[i] = lower_bound(sorted, values[i])`.
template <DeviceRange R, DeviceRange Values, OutputRange Out, class Less = std::less<>>
void lower_bound(const R& sorted, const Values& values, Out&& out, const Less& less = {},
                 detail::CallSite site = {}) {
  detail::require_positions<Out>("lower_bound", sorted.size());
  detail::bounds_of("lower_bound", detail::find_lower, sorted, values, out, less, site);
}

/// `out[i] = upper_bound(sorted, values[i])`.
template <DeviceRange R, DeviceRange Values, OutputRange Out, class Less = std::less<>>
void upper_bound(const R& sorted, const Values& values, Out&& out, const Less& less = {},
                 detail::CallSite site = {}) {
  detail::require_positions<Out>("upper_bound", sorted.size());
  detail::bounds_of("upper_bound", detail::find_upper, sorted, values, out, less, site);
}

/// Both bounds of each value.
template <DeviceRange R, DeviceRange Values, OutputRange Lower, OutputRange Upper,
          class Less = std::less<>>
void equal_range(const R& sorted, const Values& values, Lower&& lower, Upper&& upper,
                 const Less& less = {}, detail::CallSite site = {}) {
  detail::require_positions<Lower>("equal_range", sorted.size());
  detail::require_positions<Upper>("equal_range", sorted.size());
  const auto body = [&](const detail::IndexValue& i) {
    const auto bounds = detail::find_both(sorted, detail::load_element(values, i), less);
    detail::store_element(lower, i, bounds.first);
    detail::store_element(upper, i, bounds.second);
  };
  const std::size_t n = detail::common_size("equal_range", values, lower, upper);
  detail::require_apart("equal_range", lower, n, upper, n);
  detail::for_each_index(n, body, site);
}

/// `out[i] = binary_search(sorted, values[i])`.
template <DeviceRange R, DeviceRange Values, OutputRange Out, class Less = std::less<>>
void binary_search(const R& sorted, const Values& values, Out&& out, const Less& less = {},
                   detail::CallSite site = {}) {
  detail::bounds_of("binary_search", detail::find_equal, sorted, values, out, less, site);
}

KILN_DETAIL_ON_EXECUTOR(partition_point)
KILN_DETAIL_ON_EXECUTOR(lower_bound)
KILN_DETAIL_ON_EXECUTOR(upper_bound)
KILN_DETAIL_ON_EXECUTOR(equal_range)
KILN_DETAIL_ON_EXECUTOR(binary_search)

}  // namespace kiln
