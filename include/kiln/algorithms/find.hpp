// Searches from the front, which stop soon after a hit: find, search, all_of and their kin.
//
// A search returns an index, which is the size of the range if nothing was found. A predicate may
// run on elements past the hit, and more than once for an element.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

#include <kiln/algorithms/reduce.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/engine/grid.hpp>

namespace kiln {
namespace detail {

/// The least `i` below `n` for which `test(i)` holds, or `n`.
std::size_t run_find(const AnyFunction& test, std::size_t n, CallSite site);

template <class F>
std::size_t first_index(std::size_t n, const F& test, CallSite site) {
  return run_find(AnyFunction::of<bool(Index)>(test), n, site);
}

/// The greatest such `i`, or `n`.
template <class F>
std::size_t last_index(std::size_t n, const F& test, CallSite site) {
  const std::size_t from_end = first_index(
      n, [&](const IndexValue& i) { return test(index_value(n - 1) - i); }, site);
  return from_end == n ? n : n - 1 - from_end;
}

inline IndexValue next_index(const IndexValue& i) { return i + constant(std::int64_t{1}); }

/// The number of places where `pattern` elements fit into `size`.
constexpr std::size_t places_for(std::size_t pattern, std::size_t size) {
  return pattern > size ? 0 : size - pattern + 1;
}

/// Whether all of `pattern`, which is not empty, lies in `in` from `i` on.
template <class R, class Pattern, class Same>
Value<bool> matches_at(const R& in, const IndexValue& i, const Pattern& pattern, const Same& same) {
  Var<bool> matches(constant(true));
  loop(constant(std::int64_t{0}), index_value(pattern.size()), [&](const IndexValue& k) {
    matches = holds_for(same, load_element(in, i + k), load_element(pattern, k));
    when(!matches, break_loop);
  });
  return Value<bool>(matches);
}

/// Of a stretch of elements: its length, the matches at its head and at its tail, and where the
/// first long enough run of them starts, or -1.
using Runs = Value<std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t>>;
Runs join_runs(const Runs& a, const Runs& b, std::size_t wanted);

}  // namespace detail

/// The first element for which `predicate` holds.
template <DeviceRange R, class P>
[[nodiscard]] std::size_t find_if(const R& in, const P& predicate, detail::CallSite site = {}) {
  const auto test = [&](const detail::IndexValue& i) { return detail::holds_at(in, i, predicate); };
  return detail::first_index(in.size(), test, site);
}

/// The first element for which `predicate` does not hold.
template <DeviceRange R, class P>
[[nodiscard]] std::size_t find_if_not(const R& in, const P& predicate, detail::CallSite site = {}) {
  return kiln::find_if(in, detail::negated(predicate), site);
}

/// The first element that equals `value`.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>>
[[nodiscard]] std::size_t find(const R& in, const X& value, detail::CallSite site = {}) {
  return kiln::find_if(in, detail::equals(value), site);
}

/// The first `i` for which `same(in[i], in[i + 1])` holds.
template <DeviceRange R, class Same = std::equal_to<>>
[[nodiscard]] std::size_t adjacent_find(const R& in, const Same& same = {},
                                        detail::CallSite site = {}) {
  const auto test = [&](const detail::IndexValue& i) {
    return detail::holds_for(same, detail::load_element(in, i),
                             detail::load_element(in, detail::next_index(i)));
  };
  const std::size_t pairs = detail::places_for(2, in.size());
  const std::size_t found = detail::first_index(pairs, test, site);
  return found == pairs ? in.size() : found;
}

/// Where `pattern` first starts. An empty one is found at 0.
template <DeviceRange R, DeviceRange Pattern, class Same = std::equal_to<>>
[[nodiscard]] std::size_t search(const R& in, const Pattern& pattern, const Same& same = {},
                                 detail::CallSite site = {}) {
  if (pattern.size() == 0) return 0;
  const std::size_t places = detail::places_for(pattern.size(), in.size());
  const std::size_t found = detail::first_index(
      places, [&](const auto& i) { return detail::matches_at(in, i, pattern, same); }, site);
  return found == places ? in.size() : found;
}

/// Where `pattern` last starts. An empty one is not found.
template <DeviceRange R, DeviceRange Pattern, class Same = std::equal_to<>>
[[nodiscard]] std::size_t find_end(const R& in, const Pattern& pattern, const Same& same = {},
                                   detail::CallSite site = {}) {
  if (pattern.size() == 0) return in.size();
  const std::size_t places = detail::places_for(pattern.size(), in.size());
  const std::size_t found = detail::last_index(
      places, [&](const auto& i) { return detail::matches_at(in, i, pattern, same); }, site);
  return found == places ? in.size() : found;
}

/// Where the first run of `count` elements with `same(element, value)` starts. It takes one pass,
/// however long the runs are.
template <DeviceRange R, detail::Broadcast X = detail::RangeValue<R>, class Same = std::equal_to<>>
[[nodiscard]] std::size_t search_n(const R& in, detail::Count count, const X& value,
                                   const Same& same = {}, detail::CallSite site = {}) {
  using detail::Runs;
  if (count.value == 0) return 0;
  if (count.value > in.size()) return in.size();
  const auto single = [&](const auto& v) {
    const auto one = constant(std::int64_t{1});
    const auto run =
        kiln::cast<std::int64_t>(detail::holds_for(same, v, detail::broadcast_value(value)));
    return kiln::make_tuple(one, run, run, (run >= detail::index_value(count.value)) - one);
  };
  const auto join = [&](const Runs& a, const Runs& b) {
    return detail::join_runs(a, b, count.value);
  };
  const auto start = [](const Runs& all) { return kiln::get<3>(all); };
  const std::int64_t found =
      detail::fold<detail::ElementOf<Runs>>(detail::mapped(in, single), join, start, site)
          .get(site);
  return found < 0 ? in.size() : static_cast<std::size_t>(found);
}

/// Whether `predicate` holds for some element. Like the next two, it takes a filtered view too.
template <ReducibleRange R, class P = std::identity>
[[nodiscard]] bool any_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  const auto test = [&](const detail::IndexValue& i) { return detail::holds_at(in, i, predicate); };
  return detail::first_index(detail::extent_of(in), test, site) != detail::extent_of(in);
}

template <ReducibleRange R, class P = std::identity>
[[nodiscard]] bool none_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  return !kiln::any_of(in, predicate, site);
}

template <ReducibleRange R, class P = std::identity>
[[nodiscard]] bool all_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  return !kiln::any_of(in, detail::negated(predicate), site);
}

// These read the whole range.
namespace async {

template <ReducibleRange R, class P = std::identity>
[[nodiscard]] Scalar<bool> any_of(const R& in, const P& predicate = {},
                                  detail::CallSite site = {}) {
  const auto test = [&](const detail::IndexValue& i) { return detail::holds_at(in, i, predicate); };
  return async::reduce(detail::tabulated(detail::extent_of(in), test), false, maximum{}, site);
}

template <ReducibleRange R, class P = std::identity>
[[nodiscard]] Scalar<bool> none_of(const R& in, const P& predicate = {},
                                   detail::CallSite site = {}) {
  const auto test = [&](const auto& i) { return !detail::holds_at(in, i, predicate); };
  return async::reduce(detail::tabulated(detail::extent_of(in), test), true, minimum{}, site);
}

template <ReducibleRange R, class P = std::identity>
[[nodiscard]] Scalar<bool> all_of(const R& in, const P& predicate = {},
                                  detail::CallSite site = {}) {
  return async::none_of(in, detail::negated(predicate), site);
}

}  // namespace async

KILN_DETAIL_ON_EXECUTOR(find)
KILN_DETAIL_ON_EXECUTOR(find_if)
KILN_DETAIL_ON_EXECUTOR(find_if_not)
KILN_DETAIL_ON_EXECUTOR(adjacent_find)
KILN_DETAIL_ON_EXECUTOR(search)
KILN_DETAIL_ON_EXECUTOR(find_end)
KILN_DETAIL_ON_EXECUTOR(search_n)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(any_of)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(none_of)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(all_of)

}  // namespace kiln
