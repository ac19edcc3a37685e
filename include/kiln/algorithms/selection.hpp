// Parts of a sorted order, for less than the price of a sort: nth_element, partial_sort_copy and
// top_k. A sorted sample says which elements can matter, and only those are sorted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/merge.hpp>
#include <kiln/algorithms/reduce.hpp>

namespace kiln {
namespace detail {

/// A sample of a range, and two ranks in it between which one rank of the range almost surely lies.
struct Bracket {
  std::size_t samples;  ///< Zero if sorting everything is as quick.
  std::size_t low;
  std::size_t high;
};

Bracket bracket_of(std::size_t rank, std::size_t size);

/// Where in a range of `size` elements the sample's element `i` comes from.
IndexValue sampled_index(const IndexValue& i, std::size_t samples, std::size_t size);

template <class R, class Ordering>
Buffer<RangeValue<R>> sorted_sample(const R& in, std::size_t samples, const Ordering& order,
                                    const Executor& executor, CallSite site) {
  const auto draw = [&](const IndexValue& i) {
    return load_element(in, sampled_index(i, samples, in.size()));
  };
  Buffer<RangeValue<R>> sample(executor, tabulated(samples, draw), site);
  sort_spans(sample.detail_span(), {}, order, site);
  return sample;
}

/// A sorted buffer that starts with the first `k` elements of `in` in sorted order.
template <class R, class Ordering>
Buffer<RangeValue<R>> sorted_front(const R& in, std::size_t k, const Ordering& order,
                                   const Executor& executor, CallSite site) {
  using T = RangeValue<R>;
  Buffer<T> front(executor);
  const Bracket bracket = bracket_of(k, in.size());
  if (bracket.samples != 0 && k < in.size() / 2) {
    const T bound =
        sorted_sample(in, bracket.samples, order, executor, site).get(bracket.high, site);
    const auto within = [&](const Value<T>& v) { return !order(Value<T>(bound), v); };
    front = Buffer<T>(executor, kiln::count_if(executor, in, within, site));
    kiln::copy_if(in, front, within, site);
  }
  if (front.size() < k) front = Buffer<T>(executor, in, site);
  sort_spans(front.detail_span(), {}, order, site);
  return front;
}

}  // namespace detail

/// Puts at `nth` the element that `sort` would, with none that sorts after it before it, and none
/// that sorts before it after it. With `nth == size()` it does nothing.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void nth_element(R&& range, std::size_t nth, const Less& less = {},
                 const Projection& projection = {}, detail::CallSite site = {}) {
  using T = detail::RangeValue<R>;
  detail::require_position("nth_element", nth, range.size());
  if (nth == range.size()) return;
  const auto order = detail::order_of<T>(less, projection);
  const auto select = [&](const View<T>& all) {
    // The part that holds `nth`.
    std::size_t first = 0;
    std::size_t last = all.size();
    const auto narrow = [&](const auto& comes_early) {
      const std::size_t point =
          first + kiln::partition(all.slice(first, last - first), comes_early, site);
      (nth < point ? last : first) = point;
    };
    if (const detail::Bracket bracket = detail::bracket_of(nth, last); bracket.samples != 0) {
      const auto sample = detail::sorted_sample(all, bracket.samples, order, all.executor(), site);
      const T low = sample.get(bracket.low, site);
      const T high = sample.get(bracket.high, site);
      narrow([&](const Value<T>& v) { return order(v, Value<T>(low)); });
      narrow([&](const Value<T>& v) { return !order(Value<T>(high), v); });
    }
    detail::sort_spans(all.slice(first, last - first).detail_span(), {}, order, site);
  };
  if constexpr (detail::Spanned<R>) {
    // Each step would change what an order that captures the range says in the next.
    detail::Trace trace;
    detail::trace_hook<bool(T, T)>(trace, "less", order);
    if (detail::reads_from(trace, range.detail_span())) {
      return detail::change_copy(range, "nth_element", site, select);
    }
  }
  detail::change_side_by_side(range, site, select);
}

/// Writes the first elements that `sort` would give, as many as `out` holds or `in` has. Returns
/// their number.
template <DeviceRange In, OutputRange Out, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
std::size_t partial_sort_copy(const In& in, Out&& out, const Less& less = {},
                              const Projection& projection = {}, detail::CallSite site = {}) {
  const std::size_t k = std::min<std::size_t>(in.size(), out.size());
  const auto order = detail::order_of<detail::RangeValue<In>>(less, projection);
  const auto front = detail::sorted_front(in, k, order, detail::executor_for_both(in, out), site);
  const auto copy = [&](const detail::IndexValue& i) {
    detail::store_element(out, i, detail::load_element(front, i));
  };
  detail::for_each_index(k, copy, site);
  return k;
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
