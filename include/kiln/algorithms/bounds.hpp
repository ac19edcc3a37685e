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

/// Throws if a position up to `size` may be more than `largest`.
void require_positions(const char* algorithm, std::size_t size, std::uint64_t largest);

// These work in a trace. `before(element, value)` and `after(element, value)` compare.

/// The number of elements at the front for which `before(element, value)` holds. `value` may be
/// empty. The steps depend on the size alone, so neighbouring items never part ways.
IndexValue lower_position(const AnyRange& sorted, Leaves value, const AnyFunction& before);
/// The number of those for which `after(element, value)` does not.
IndexValue upper_position(const AnyRange& sorted, Leaves value, const AnyFunction& after);
/// Whether there is an element at `position` that is not after `value`.
Value<bool> ties_at(const AnyRange& sorted, const IndexValue& position, Leaves value,
                    const AnyFunction& after);

/// The searches for values of type `X` in one range, for the length of one call.
template <class X, class R, class Less>
struct Searches {
  using T = RangeValue<R>;

  [[nodiscard]] IndexValue lower(const Value<X>& value) const {
    const auto before = [&](const Value<T>& v, const Value<X>& x) {
      return sorts_before(less, v, x);
    };
    return lower_position(AnyRange::input(sorted), terms<X>(value),
                          AnyFunction::of<bool(T, X)>(before));
  }
  [[nodiscard]] IndexValue upper(const Value<X>& value) const {
    return upper_position(AnyRange::input(sorted), terms<X>(value),
                          AnyFunction::of<bool(T, X)>(after()));
  }
  [[nodiscard]] auto both(const Value<X>& value) const {
    const IndexValue first = lower(value);
    return kiln::make_pair(first, upper(value));
  }
  [[nodiscard]] Value<bool> found(const Value<X>& value) const {
    return ties_at(AnyRange::input(sorted), lower(value), terms<X>(value),
                   AnyFunction::of<bool(T, X)>(after()));
  }

  [[nodiscard]] auto after() const {
    return [this](const Value<T>& v, const Value<X>& x) { return sorts_before(less, x, v); };
  }

  const R& sorted;
  const Less& less;
};

// Each of these is what an algorithm finds for one value.
inline constexpr auto find_lower = [](const auto& in, const auto& x) { return in.lower(x); };
inline constexpr auto find_upper = [](const auto& in, const auto& x) { return in.upper(x); };
inline constexpr auto find_both = [](const auto& in, const auto& x) { return in.both(x); };
inline constexpr auto find_equal = [](const auto& in, const auto& x) { return in.found(x); };

template <class Result, class Find, class R, class X, class Less>
Result bound_of(const Find& find, const R& in, const X& value, const Less& less, CallSite site) {
  const Searches<ElementOf<decltype(broadcast_value(value))>, R, Less> searches = {in, less};
  const auto answer = [&](const IndexValue&) {
    return kiln::cast<Result>(find(searches, broadcast_value(value)));
  };
  return computed_scalar(executor_for(in), answer, site).get(site);
}

template <class Out>
void require_positions(const char* algorithm, std::size_t size) {
  using I = RangeValue<Out>;
  static_assert(std::integral<I>, "Positions are integers, so the output must hold integers.");
  require_positions(algorithm, size, static_cast<std::uint64_t>(std::numeric_limits<I>::max()));
}

template <class Find, class R, class Values, class Out, class Less>
void bounds_of(const char* algorithm, const Find& find, const R& in, const Values& values, Out& out,
               const Less& less, CallSite site) {
  const Searches<RangeValue<Values>, R, Less> searches = {in, less};
  const auto answer = [&](const IndexValue& i) { return find(searches, load_element(values, i)); };
  assign(out, tabulated(values.size(), answer), algorithm, site);
}

}  // namespace detail

/// The first element for which `predicate` does not hold, in a range that it partitions.
template <DeviceRange R, class P>
[[nodiscard]] std::size_t partition_point(const R& in, const P& predicate,
                                          detail::CallSite site = {}) {
  const auto test = detail::AnyFunction::of<bool(detail::RangeValue<R>)>(predicate);
  const auto point = [&](const detail::IndexValue&) {
    return detail::lower_position(detail::AnyRange::input(in), {}, test);
  };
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

// Inside a lambda, each also searches a captured range for a traced value, and gives traced
// results.
#define KILN_DETAIL_X(name, find)                                                              \
  template <DeviceRange R, detail::Strict X, class Less = std::less<>>                         \
  [[nodiscard]] auto name(const R& sorted, const X& value, const Less& less = {}) {            \
    return detail::find(detail::Searches<detail::ElementOf<X>, R, Less>{sorted, less}, value); \
  }
KILN_DETAIL_X(lower_bound, find_lower)
KILN_DETAIL_X(upper_bound, find_upper)
KILN_DETAIL_X(equal_range, find_both)
KILN_DETAIL_X(binary_search, find_equal)
#undef KILN_DETAIL_X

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
  const detail::Searches<detail::RangeValue<Values>, R, Less> searches = {sorted, less};
  const auto body = [&](const detail::IndexValue& i) {
    const auto bounds = searches.both(detail::load_element(values, i));
    detail::store_element(lower, i, bounds.first);
    detail::store_element(upper, i, bounds.second);
  };
  const std::size_t n = detail::common_size("equal_range", values, lower, upper);
  detail::require_apart("equal_range", {detail::AnyRange::output(lower), n},
                        {detail::AnyRange::output(upper), n});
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
