// Parts of a sorted order, for less than the price of a sort: nth_element, partial_sort_copy and
// top_k.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/merge.hpp>
#include <kiln/algorithms/reduce.hpp>

namespace kiln {
namespace detail {

void run_nth_element(const AnyRange& range, std::size_t nth, const AnyOrder& order, CallSite site);

/// `out` takes the type of `in`.
std::size_t run_partial_sort_copy(const AnyRange& in, const AnyRange& out, const AnyOrder& order,
                                  CallSite site);

}  // namespace detail

/// Puts at `nth` the element that `sort` would, with none that sorts after it before it, and none
/// that sorts before it after it. With `nth == size()` it does nothing.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void nth_element(R&& range, std::size_t nth, const Less& less = {},
                 const Projection& projection = {}, detail::CallSite site = {}) {
  const auto order = detail::order_of<detail::RangeValue<R>>(less, projection);
  detail::run_nth_element(detail::AnyRange::input_output(range), nth, order, site);
}

/// Writes the first elements that `sort` would give, as many as `out` holds or `in` has. Returns
/// their number.
template <DeviceRange In, OutputRange Out, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
std::size_t partial_sort_copy(const In& in, Out&& out, const Less& less = {},
                              const Projection& projection = {}, detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  return detail::run_partial_sort_copy(detail::AnyRange::input(in),
                                       detail::AnyRange::output<T>(out),
                                       detail::order_of<T>(less, projection), site);
}

/// The `k` greatest elements, or all if there are fewer, the greatest first. Those that tie keep
/// their order, and under `std::less` NaNs come last.
template <DeviceRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] Buffer<detail::RangeValue<R>> top_k(const R& in, std::size_t k, const Less& less = {},
                                                  const Projection& projection = {},
                                                  detail::CallSite site = {}) {
  Buffer<detail::RangeValue<R>> top(detail::executor_for(in), std::min<std::size_t>(k, in.size()));
  kiln::partial_sort_copy(in, top, detail::Reversed<Less>{less}, projection, site);
  return top;
}
KILN_DETAIL_ON_EXECUTOR(top_k)

}  // namespace kiln
