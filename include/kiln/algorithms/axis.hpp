// Reductions and scans along one axis of a shape.
//
// A reduction returns a new buffer in the row-major order of the remaining axes, and does not wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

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

  AnyExtents extents;
  std::size_t axis, outer, length, inner;
};

/// A fold along an axis, with the types erased.
struct AxisFold {
  const Type& accumulator;
  FoldOrder order;  ///< Serial only in a scan.
  /// Takes the flat index and the coordinate on the axis.
  FunctionRef<void(const IndexValue&, const IndexValue&, std::span<Term>)> load;
  /// Records the hook `combine`, and `initial` for an exclusive scan.
  FunctionRef<void(Trace&)> trace_operator;
  /// Takes the number of the line in a reduction, and the flat index in a scan.
  Storer store;
  CallSite site;
};

void run_axis_reduce(const Executor& executor, const Lines& lines, const AxisFold& fold);
void run_axis_scan(const Executor& executor, const Lines& lines, const AxisFold& fold,
                   bool exclusive);

/// `finish` of the fold of `element(i, k)` along each line, none of which is empty.
template <class Acc, class R, class Load, class F, class Finish>
auto fold_lines(const R& in, const Lines& lines, const Load& element, const F& op,
                const Finish& finish, FoldOrder order, CallSite site) {
  Buffer<CallResult<Finish, Acc>> out(executor_for(in), lines.count());
  const auto load = [&](const IndexValue& i, const IndexValue& k, std::span<Term> leaves) {
    copy_terms(terms<Acc>(element(i, k)), leaves);
  };
  const auto combine = [&](Trace& trace) { trace_hook<Acc(Acc, Acc)>(trace, "combine", op); };
  const auto store = [&](const IndexValue& line, std::span<const Term> leaves) {
    store_element(out, line, call(finish, from_terms<Value<Acc>>(leaves.data())));
  };
  run_axis_reduce(out.executor(), lines, {type_of<Acc>(), order, load, combine, store, site});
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

template <class R>
auto elements_of(const R& in) {
  return [&in](const IndexValue& i, const IndexValue&) { return load_element(in, i); };
}

template <class R, class F>
Buffer<RangeValue<R>> extreme_values(const char* algorithm, const R& in, Axis axis, const F& op,
                                     CallSite site) {
  const auto extents = in.detail_extents();
  const Lines lines(extents, axis);
  if (lines.length == 0) refuse_empty(algorithm);
  return fold_lines<RangeValue<R>>(in, lines, elements_of(in), op, std::identity{}, FoldOrder::any,
                                   site);
}

template <Extreme Wanted, class R, class Less>
Buffer<std::int64_t> extreme_places(const R& in, Axis axis, const Less& less, CallSite site) {
  using Best = Located<RangeValue<R>>;
  const auto extents = in.detail_extents();
  const Lines lines(extents, axis);
  if (lines.length == 0) return Buffer<std::int64_t>(executor_for(in), lines.count(), 0, site);
  const auto located = [&](const IndexValue& i, const IndexValue& k) {
    return kiln::make_pair(load_element(in, i), k);
  };
  const auto place = [](const Value<Best>& best) { return best.second; };
  return fold_lines<Best>(in, lines, located, Choose<Wanted, Less>{less}, place, FoldOrder::any,
                          site);
}

/// `init` is null for an inclusive scan.
template <class Acc, class In, class Out, class F>
void scan_lines(const In& in, Out& out, Axis axis, const Acc* init, const F& op, CallSite site) {
  const char* algorithm = init != nullptr ? "exclusive_scan" : "inclusive_scan";
  require_same_size(algorithm, in.size(), out.size());
  const auto extents = in.detail_extents();
  const Lines lines(extents, axis);
  const auto load = [&](const IndexValue& i, const IndexValue&, std::span<Term> leaves) {
    copy_terms(terms<Acc>(load_element(in, i)), leaves);
  };
  const auto combine = [&](Trace& trace) {
    trace_hook<Acc(Acc, Acc)>(trace, "combine", op);
    if (init != nullptr) trace_initial<Acc>(trace, *init);
  };
  const auto store = [&](const IndexValue& i, std::span<const Term> leaves) {
    store_element(out, i, from_terms<Value<Acc>>(leaves.data()));
  };
  run_axis_scan(executor_for(out), lines,
                {type_of<Acc>(), fold_order<Acc>(op), load, combine, store, site}, init != nullptr);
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
  return detail::fold_lines<Acc>(in, lines, detail::elements_of(in), op, finish, order, site);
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
