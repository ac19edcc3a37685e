// Reductions and scans along one axis of a shape.
//
// A reduction returns a new buffer in the row-major order of the remaining axes, and does not wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/extrema.hpp>
#include <kiln/algorithms/scan.hpp>
#include <kiln/ranges/shapes/reshape.hpp>

namespace kiln {

/// An axis of a shape, from 0. A negative one counts from the end: `Axis{-1}` is the last.
struct Axis {
  template <std::integral I>
  constexpr explicit Axis(I n) : number(static_cast<std::int64_t>(n)) {}

  std::int64_t number;
};

namespace detail {

/// A shape as `outer` x `length` x `inner`, around one axis. Each fold along it is a line.
struct Lines {
  Lines(AnyExtents shape, Axis chosen);

  [[nodiscard]] std::size_t count() const { return outer * inner; }
  /// In a trace, the coordinate on the axis of the element at the flat index `i`.
  [[nodiscard]] IndexValue coordinate(const IndexValue& i) const;

  AnyExtents extents;
  std::size_t axis, outer, length, inner;
};

/// The output has one element for each line. The fold's order is not serial.
void run_axis_reduce(const Executor& executor, const Lines& lines, const Fold& fold);
/// It is exclusive if the fold has an initial value.
void run_axis_scan(const Lines& lines, const Fold& fold);

/// `finish` of the fold of each line of `in`, none of which is empty.
template <class Acc, class R, class F, class Finish>
auto fold_lines(const Executor& executor, const R& in, const Lines& lines, const F& op,
                const Finish& finish, FoldOrder order, CallSite site) {
  Buffer<CallResult<Finish, Acc>> out(executor, lines.count());
  const auto store = [&](const IndexValue& line, Leaves total) {
    store_element(out, line, call(finish, from_terms<Value<Acc>>(total.data())));
  };
  run_axis_reduce(executor, lines,
                  {AnyRange::input<Acc>(in), AnyRange::sink(type_of<Acc>(), out.size(), store),
                   AnyFunction::of<Acc(Acc, Acc)>(op), order, nullptr, site});
  return out;
}

/// The fold of each line from `first`, by one item, from left to right.
template <class Acc, class R, class F>
Buffer<Acc> fold_lines_serially(const R& in, const Lines& lines, const Acc& first, const F& op,
                                CallSite site) {
  Buffer<Acc> out(executor_for(in), lines.count());
  const auto body = [&](const IndexValue& line) {
    const IndexValue inner = index_value(lines.inner);
    const IndexValue start = line / inner * inner * index_value(lines.length) + line % inner;
    store_element(out, line, fold_serially(in, start, lines.length, lines.inner, first, op));
  };
  for_each_index(lines.count(), body, site);
  return out;
}

template <class R, class F>
Buffer<RangeValue<R>> extreme_values(const char* algorithm, const R& in, Axis axis, const F& op,
                                     CallSite site) {
  const auto extents = in.detail_extents();
  const Lines lines(extents, axis);
  if (lines.length == 0) refuse_empty(algorithm);
  return fold_lines<RangeValue<R>>(executor_for(in), in, lines, op, std::identity{}, FoldOrder::any,
                                   site);
}

template <Extreme Wanted, class R, class Less>
Buffer<std::int64_t> extreme_places(const R& in, Axis axis, const Less& less, CallSite site) {
  using Best = Located<RangeValue<R>>;
  const auto extents = in.detail_extents();
  const Lines lines(extents, axis);
  if (lines.length == 0) return Buffer<std::int64_t>(executor_for(in), lines.count(), 0, site);
  const auto located = [&](const IndexValue& i) {
    return kiln::make_pair(load_element(in, i), lines.coordinate(i));
  };
  const auto place = [](const Value<Best>& best) { return best.second; };
  return fold_lines<Best>(executor_for(in), tabulated(in.size(), located), lines,
                          Choose<Wanted, Less>{less}, place, FoldOrder::any, site);
}

/// `init` is null for an inclusive scan.
template <class Acc, class In, class Out, class F>
void scan_lines(const In& in, Out& out, Axis axis, const Acc* init, const F& op, CallSite site) {
  const auto extents = in.detail_extents();
  run_axis_scan(Lines(extents, axis), fold_of<Acc>(in, out, op, init, site));
}

}  // namespace detail

/// `reduce` of each line along `axis`.
template <ShapedRange R, Element Init, class F = std::plus<>>
[[nodiscard]] auto reduce(const R& in, Axis axis, const Init& init, const F& op = {},
                          detail::CallSite site = {}) {
  using Acc = detail::Accumulator<F, Init, detail::RangeValue<R>>;
  const Acc first = kiln::cast<Acc>(init);
  const auto extents = in.detail_extents();
  const detail::Lines lines(extents, axis);
  if (lines.length == 0) return Buffer<Acc>(detail::executor_for(in), lines.count(), first, site);
  const detail::FoldOrder order = detail::fold_order<Acc>(op);
  if constexpr (detail::MayBeSerial<F, Acc>) {
    if (order == detail::FoldOrder::serial) {
      return detail::fold_lines_serially(in, lines, first, op, site);
    }
  }
  const auto finish = [&](const Value<Acc>& total) {
    return kiln::cast<Acc>(detail::call(op, Value<Acc>(first), total));
  };
  return detail::fold_lines<Acc>(detail::executor_for(in), in, lines, op, finish, order, site);
}

/// `sum(matrix, Axis{0})` is the sum of each column.
template <ShapedRange R>
[[nodiscard]] auto sum(const R& in, Axis axis, detail::CallSite site = {}) {
  return kiln::reduce(in, axis, detail::Sum<detail::RangeValue<R>>{}, std::plus<>{}, site);
}

template <ShapedRange R>
[[nodiscard]] auto min_value(const R& in, Axis axis, detail::CallSite site = {}) {
  return detail::extreme_values("min_value", in, axis, minimum{}, site);
}

template <ShapedRange R>
[[nodiscard]] auto max_value(const R& in, Axis axis, detail::CallSite site = {}) {
  return detail::extreme_values("max_value", in, axis, maximum{}, site);
}

/// For each line, the coordinate on `axis` of its first least element.
template <ShapedRange R, class Less = std::less<>>
[[nodiscard]] Buffer<std::int64_t> min_element(const R& in, Axis axis, const Less& less = {},
                                               detail::CallSite site = {}) {
  return detail::extreme_places<detail::Extreme::first_least>(in, axis, less, site);
}

/// For each line, the coordinate on `axis` of its first greatest element.
template <ShapedRange R, class Less = std::less<>>
[[nodiscard]] Buffer<std::int64_t> max_element(const R& in, Axis axis, const Less& less = {},
                                               detail::CallSite site = {}) {
  return detail::extreme_places<detail::Extreme::first_greatest>(in, axis, less, site);
}

/// `inclusive_scan` of each line along `axis`.
template <ShapedRange In, OutputRange Out, class F = std::plus<>>
void inclusive_scan(const In& in, Out&& out, Axis axis, const F& op = {},
                    detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  using Acc = detail::AccumulatorFor<F, T, T, detail::RangeValue<Out>>;
  detail::scan_lines<Acc>(in, out, axis, nullptr, op, site);
}

/// `exclusive_scan` of each line along `axis`, from `init`.
template <ShapedRange In, OutputRange Out, Element Init, class F = std::plus<>>
void exclusive_scan(const In& in, Out&& out, Axis axis, const Init& init, const F& op = {},
                    detail::CallSite site = {}) {
  using Acc = detail::AccumulatorFor<F, Init, detail::RangeValue<In>, detail::RangeValue<Out>>;
  const Acc first = kiln::cast<Acc>(init);
  detail::scan_lines(in, out, axis, &first, op, site);
}

}  // namespace kiln
