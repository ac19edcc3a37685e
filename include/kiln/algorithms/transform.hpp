// Element-wise algorithms: transform, for_each, fill and copy.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <kiln/ranges/containers/buffer.hpp>
#include <kiln/ranges/expressions/operators.hpp>
#include <kiln/ranges/views/mapped.hpp>

namespace kiln {
namespace detail {

/// Calls `f` on `element`, which is that at `i`, and stores what `f` changed.
template <class R, class T, class F>
void visit_element(R& range, const IndexValue& i, const Value<T>& element, const F& f) {
  Value<T> visited = element;
  for_each_leaf(visited, [](auto& leaf) { leaf.detail_cell().mark_visited(); });
  if constexpr (Changeable<R&>) {
    detail::invoke(traceable(f), visited);
    update_element(range, i, element, visited);
  } else {
    detail::invoke(traceable(f), std::as_const(visited));
  }
}

}  // namespace detail

/// `out[i] = f(in[i])`.
template <DeviceRange In, OutputRange Out, class F>
requires(!DeviceRange<F>) void transform(const In& in, Out&& out, const F& f,
                                         detail::CallSite site = {}) {
  detail::assign(out, detail::mapped(in, f), "transform", site);
}

/// `out[i] = f(a[i], b[i])`.
template <DeviceRange A, DeviceRange B, OutputRange Out, class F>
void transform(const A& a, const B& b, Out&& out, const F& f, detail::CallSite site = {}) {
  const std::size_t n = detail::common_size("transform", a, b, out);
  const auto element = [&](const detail::IndexValue& i) {
    return detail::call(f, detail::load_element(a, i), detail::load_element(b, i));
  };
  const auto results = detail::tabulated(n, element);
  if constexpr (detail::AnyShaped<A, B>) {
    detail::check_stores<detail::RangeValue<decltype(results)>, Out>();
    detail::run_shaped(detail::first_extents(a, b),
                       detail::AnyRange::input<detail::RangeValue<Out>>(results),
                       detail::AnyRange::output(out), site);
  } else {
    detail::assign(out, results, "transform", site);
  }
}

/// A new buffer of `f(in[i])`.
template <DeviceRange In, class F>
[[nodiscard]] auto transform(const In& in, const F& f, detail::CallSite site = {}) {
  return Buffer<detail::CallResult<F, detail::RangeValue<In>>>(detail::mapped(in, f), site);
}
KILN_DETAIL_ON_EXECUTOR(transform)

/// Calls `f` on each element, in no order. It may change the element by taking `auto&`, and may
/// write to buffers that it captures. Overlap is not resolved.
template <ReducibleRange R, class F>
void for_each(R&& range, const F& f, detail::CallSite site = {}) {
  const auto body = [&](const detail::IndexValue& i) {
    if constexpr (detail::Filtered<R>) {
      const auto candidate = range.detail_candidate(i);
      detail::run_when(detail::term(candidate.kept),
                       [&] { detail::visit_element(range, i, candidate.value, f); });
    } else {
      detail::visit_element(range, i, detail::load_element(range, i), f);
    }
  };
  if constexpr (ShapedRange<R>) {
    detail::visit_shaped(range.detail_extents(), body, site);
  } else {
    detail::for_each_index(detail::extent_of(range), body, site, detail::Overlap::allowed);
  }
}
KILN_DETAIL_ON_EXECUTOR(for_each)

/// Sets each element to `value`.
template <OutputRange Out, detail::Broadcast X = detail::RangeValue<Out>>
void fill(Out&& out, const X& value, detail::CallSite site = {}) {
  detail::assign(out, value, "fill", site);
}

/// Copies between ranges of one size, converting elements. Buffers and their slices may belong to
/// different executors if their element types are the same.
template <DeviceRange In, OutputRange Out>
void copy(const In& in, Out&& out, detail::CallSite site = {}) {
  detail::assign(out, in, "copy", site);
}

/// Copies from the host, whose range is consumed on return.
template <OutputRange Out, detail::HostInput<detail::RangeValue<Out>> In>
void copy(In&& in, Out&& out, detail::CallSite site = {}) {
  using T = detail::RangeValue<Out>;
  if constexpr (detail::Spanned<Out>) {
    detail::check_host<false, true, detail::access_of<Out>>();
    detail::upload<T>(in, out.detail_span(), site);
  } else {
    detail::assign(out, Buffer<T>(detail::executor_for(out), in, site), "copy", site);
  }
}

/// Copies to the host, and waits for that.
template <DeviceRange In, detail::HostOutput<detail::RangeValue<In>> Out>
void copy(const In& in, Out&& out, detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  if constexpr (detail::Spanned<In>) {
    detail::check_host<true, false, detail::access_of<In>>();
    detail::download<T>(in.detail_span(), out, site);
  } else {
    detail::download<T>(Buffer<T>(in, site).detail_span(), out, site);
  }
}
KILN_DETAIL_ON_EXECUTOR(copy)

}  // namespace kiln
