// Many sorts in one call: of the segments that offsets mark, or of the lines along an axis. Each
// segment or line is sorted as `sort` would sort it, and so stably.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

#include <kiln/algorithms/axis.hpp>
#include <kiln/algorithms/segments.hpp>
#include <kiln/algorithms/sort.hpp>

namespace kiln {
namespace detail {

// `values` may be null. `offsets` is loaded as 64-bit integers.
void run_segmented_sort(const AnyRange& keys, const AnyRange* values, const AnyRange& offsets,
                        const AnyOrder& order, CallSite site);
void run_axis_sort(const Lines& lines, const AnyRange& keys, const AnyRange* values,
                   const AnyOrder& order, CallSite site);
Span run_axis_top_k(const Lines& lines, const AnyRange& in, std::size_t k, const AnyOrder& order,
                    CallSite site);

struct SegmentedSort {
  template <OutputRange R, OffsetRange Offsets, Callback Less = std::less<>,
            Callback Projection = std::identity>
  void operator()(R&& range, const Offsets& offsets, const Less& less = {},
                  const Projection& projection = {}, CallSite site = {}) const {
    run_segmented_sort(AnyRange::input_output(range), nullptr,
                       AnyRange::input<std::int64_t>(offsets),
                       order_of<RangeValue<R>>(less, projection), site);
  }
};

struct SegmentedSortByKey {
  template <OutputRange Keys, OutputRange Values, OffsetRange Offsets, Callback Less = std::less<>,
            Callback Projection = std::identity>
  void operator()(Keys&& keys, Values&& values, const Offsets& offsets, const Less& less = {},
                  const Projection& projection = {}, CallSite site = {}) const {
    const auto moved = AnyRange::input_output(values);
    run_segmented_sort(AnyRange::input_output(keys), &moved, AnyRange::input<std::int64_t>(offsets),
                       order_of<RangeValue<Keys>>(less, projection), site);
  }
};

}  // namespace detail

/// `segmented_sort(values, offsets[, less[, projection]])` sorts the values from each offset up to
/// the next, and leaves any others alone. Offsets that descend or leave the values throw before
/// anything is written; the call waits for that test.
inline constexpr detail::SegmentedSort segmented_sort;

/// `segmented_sort_by_key(keys, values, offsets[, less[, projection]])` moves each value with its
/// key.
inline constexpr detail::SegmentedSortByKey segmented_sort_by_key;

/// `sort(matrix, Axis{1})` sorts each row.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
requires ShapedRange<R>
void sort(R&& range, Axis axis, const Less& less = {}, const Projection& projection = {},
          detail::CallSite site = {}) {
  const auto extents = range.detail_extents();
  detail::run_axis_sort({extents, axis}, detail::AnyRange::input_output(range), nullptr,
                        detail::order_of<detail::RangeValue<R>>(less, projection), site);
}

/// The same, and each value moves with its key.
template <OutputRange Keys, OutputRange Values, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
requires ShapedRange<Keys>
void sort_by_key(Keys&& keys, Values&& values, Axis axis, const Less& less = {},
                 const Projection& projection = {}, detail::CallSite site = {}) {
  const auto extents = keys.detail_extents();
  if constexpr (ShapedRange<Values>) detail::require_same_shape(extents, values.detail_extents());
  const auto moved = detail::AnyRange::input_output(values);
  detail::run_axis_sort({extents, axis}, detail::AnyRange::input_output(keys), &moved,
                        detail::order_of<detail::RangeValue<Keys>>(less, projection), site);
}

/// For each line, the coordinates on `axis` in the order that `sort` would give their elements. The
/// result has the shape of `in`, in row-major order.
template <std::integral I = std::int64_t, ShapedRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] Buffer<I> argsort(const R& in, Axis axis, const Less& less = {},
                                const Projection& projection = {}, detail::CallSite site = {}) {
  const auto extents = in.detail_extents();
  const detail::Lines lines(extents, axis);
  detail::require_index_room(lines.length, std::numeric_limits<I>::max());
  auto keys = kiln::transform(in, projection, site);
  const auto place = [&](const detail::IndexValue& i) {
    return kiln::cast<I>(lines.coordinate(i));
  };
  Buffer<I> places(keys.executor(), detail::tabulated(in.size(), place), site);
  const auto moved = detail::AnyRange::input_output(places);
  detail::run_axis_sort(lines, detail::AnyRange::input_output(keys), &moved,
                        detail::order_of<detail::RangeValue<decltype(keys)>>(less), site);
  return places;
}

/// `top_k` of each line. The result has the shape of `in` with at most `k` along `axis`, in
/// row-major order.
template <ShapedRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] Buffer<detail::RangeValue<R>> top_k(const R& in, std::size_t k, Axis axis,
                                                  const Less& less = {},
                                                  const Projection& projection = {},
                                                  detail::CallSite site = {}) {
  using T = detail::RangeValue<R>;
  const auto extents = in.detail_extents();
  const detail::Reversed<Less> greater = {less};
  return Buffer<T>::detail_of(detail::run_axis_top_k({extents, axis}, detail::AnyRange::input(in),
                                                     k, detail::order_of<T>(greater, projection),
                                                     site));
}

}  // namespace kiln
