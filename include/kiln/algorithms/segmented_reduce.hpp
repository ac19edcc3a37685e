// segmented_reduce: one reduction for each segment that a range of offsets marks.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/scan.hpp>

namespace kiln {
namespace detail {

/// `offsets` is loaded as 64-bit integers.
void run_segmented_reduce(const AnyRange& offsets, const Fold& fold, bool check);
/// The same, in a way that `value_and_grad` can follow.
void follow_segmented_reduce(const AnyRange& offsets, const Fold& fold, bool check);

template <class In, class Offsets, class Out, class Init, class F>
void fold_segments(const In& values, const Offsets& offsets, Out& out, const Init& init,
                   const F& op, bool check, CallSite site) {
  static_assert(std::integral<RangeValue<Offsets>>, "The offsets of segments are integers.");
  using Acc = AccumulatorFor<F, Init, RangeValue<In>, RangeValue<Out>>;
  const Acc first = kiln::cast<Acc>(init);
  follow_segmented_reduce(AnyRange::input<std::int64_t>(offsets),
                          fold_of<Acc>(values, out, op, &first, site), check);
}

}  // namespace detail

/// `out[s]` is the fold of `init` and the values from `offsets[s]` up to `offsets[s + 1]`. Offsets
/// that descend or leave the values throw before anything is written; the call waits for that test.
template <DeviceRange In, DeviceRange Offsets, OutputRange Out,
          Element Init = detail::RangeValue<Out>, class F = std::plus<>>
void segmented_reduce(const In& values, const Offsets& offsets, Out&& out, const Init& init = {},
                      const F& op = {}, detail::CallSite site = {}) {
  detail::fold_segments(values, offsets, out, init, op, true, site);
}

namespace async {

/// `kiln::segmented_reduce` without the test, so it never waits. Bad offsets give unspecified
/// results, but no access outside the ranges.
template <DeviceRange In, DeviceRange Offsets, OutputRange Out,
          Element Init = detail::RangeValue<Out>, class F = std::plus<>>
void segmented_reduce(const In& values, const Offsets& offsets, Out&& out, const Init& init = {},
                      const F& op = {}, detail::CallSite site = {}) {
  detail::fold_segments(values, offsets, out, init, op, false, site);
}

}  // namespace async
}  // namespace kiln
