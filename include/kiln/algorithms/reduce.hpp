// Reductions: reduce, transform_reduce, inner_product, sum, min_value, max_value and the counts.
//
// Each has a form in `kiln::async` that does not wait. All take a filtered view too, except for
// `inner_product`, `async::min_value` and `async::max_value`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/fold.hpp>
#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

/// Folds a range that is not empty, and leaves `finish` of the total on the device.
Span run_reduce(const AnyRange& in, const AnyFunction& combine, const AnyFunction& finish,
                bool commutative, CallSite site);

[[noreturn]] void refuse_empty(const char* algorithm);

/// Leaves `finish` of the fold of a range that is not empty on the device.
template <class Acc, class R, class F, class Finish>
Scalar<CallResult<Finish, Acc>> fold(const R& in, const F& op, const Finish& finish, CallSite site,
                                     bool commutative = is_commutative<F, Acc>) {
  using Out = CallResult<Finish, Acc>;
  static_assert(ConvertsTo<RangeValue<R>, Acc>,
                "A reduction joins partial results, so its elements must convert to the type that "
                "the operator returns. Convert them with kiln::transform_reduce.");
  return Scalar<Out>(run_reduce(AnyRange::input<Acc>(in), AnyFunction::of<Acc(Acc, Acc)>(op),
                                AnyFunction::of<Out(Acc)>(finish), commutative, site));
}

/// As `fold`, for a filtered view. `finish` gets a pair: whether any was kept, and their fold.
template <class Acc, class R, class F, class Finish>
auto fold_kept(const R& in, const F& op, const Finish& finish, CallSite site) {
  using Maybe = Value<std::pair<bool, Acc>>;
  const auto load = [&](const IndexValue& i) {
    const auto candidate = in.detail_candidate(i);
    return kiln::make_pair(candidate.kept, kiln::cast<Acc>(candidate.value));
  };
  const auto join = [&](const Maybe& a, const Maybe& b) -> Maybe {
    if (both(a.first, b.first)) {
      return kiln::make_pair(a.first, kiln::cast<Acc>(call(op, a.second, b.second)));
    }
    return kiln::select(a.first, a, b);
  };
  return fold<ElementOf<Maybe>>(tabulated(extent_of(in), load), join, finish, site,
                                is_commutative<F, Acc>);
}

/// The type that a sum of `T` is kept in: integers take 64 bits, lane by lane.
template <class T>
struct SumTag : Tag<T> {};
template <std::integral T>
struct SumTag<T> : Tag<std::conditional_t<is_integer(kind_of<T>) && std::is_unsigned_v<T>,
                                          std::uint64_t, std::int64_t>> {};
template <>
struct SumTag<half> : Tag<float> {};
template <class T, std::size_t N>
struct SumTag<Vec<T, N>> : Tag<Vec<typename SumTag<T>::type, N>> {};

template <class T>
using Sum = typename SumTag<T>::type;

/// Whether zero is sure to change no sum of `T`. A user's struct may define `+` as it likes.
template <class T>
concept AddsZero = is_commutative<std::plus<>, T>;

/// The product of the elements at one index, in a type that is wide enough for their sum.
struct WideProduct {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    return kiln::cast<Sum<ElementOf<decltype(a * b)>>>(a) * b;
  }
};

/// `f(a[i], b[i])`, for the length of one call.
template <class A, class B, class F>
auto mapped_pairs(const char* algorithm, const A& a, const B& b, const F& f) {
  return tabulated(common_size(algorithm, a, b), [&](const IndexValue& i) {
    return call(f, load_element(a, i), load_element(b, i));
  });
}

template <class R, class F>
auto extreme(const char* algorithm, const R& in, const F& op, CallSite site) {
  static_assert(!Filtered<R>,
                "A filter may keep nothing, and an async reduction cannot say so. Use "
                "kiln::async::reduce with a start.");
  if (in.size() == 0) refuse_empty(algorithm);
  return fold<RangeValue<R>>(in, op, std::identity{}, site);
}

template <class R, class F>
RangeValue<R> extreme_value(const char* algorithm, const R& in, const F& op, CallSite site) {
  if constexpr (Filtered<R>) {
    if (extent_of(in) == 0) refuse_empty(algorithm);
    const auto [any, value] = fold_kept<RangeValue<R>>(in, op, std::identity{}, site).get(site);
    if (!any) refuse_empty(algorithm);
    return value;
  } else {
    return extreme(algorithm, in, op, site).get(site);
  }
}

}  // namespace detail

// Each of these queues the reduction of the same name below, and returns a `Scalar` at once.
namespace async {

template <ReducibleRange R, Element Init = detail::RangeValue<R>, class F = std::plus<>>
[[nodiscard]] auto reduce(const R& in, const Init& init = {}, const F& op = {},
                          detail::CallSite site = {}) {
  using Acc = detail::Accumulator<F, Init, detail::RangeValue<R>>;
  const Acc first = kiln::cast<Acc>(init);
  if (detail::extent_of(in) == 0) return Scalar<Acc>(detail::executor_for(in), first);
  if constexpr (detail::MayBeSerial<F, Acc> && detail::ConvertsTo<detail::RangeValue<R>, Acc>) {
    if (detail::fold_order<Acc>(op) == detail::FoldOrder::serial) {
      const auto whole = [&](const detail::IndexValue& zero) {
        return detail::fold_serially(in, zero, detail::extent_of(in), 1, first, op);
      };
      return detail::computed_scalar(detail::executor_for(in), whole, site);
    }
  }
  const auto finish = [&](const Value<Acc>& total) {
    return kiln::cast<Acc>(detail::call(op, Value<Acc>(first), total));
  };
  if constexpr (detail::Filtered<R>) {
    const auto finish_kept = [&](const Value<std::pair<bool, Acc>>& total) {
      return total.first ? finish(total.second) : Value<Acc>(first);
    };
    return detail::fold_kept<Acc>(in, op, finish_kept, site);
  } else {
    return detail::fold<Acc>(in, op, finish, site);
  }
}

template <ReducibleRange R, Element Init, class Op, class F>
[[nodiscard]] auto transform_reduce(const R& in, const Init& init, const Op& op, const F& f,
                                    detail::CallSite site = {}) {
  return async::reduce(detail::mapped(in, f), init, op, site);
}

template <ReducibleRange R>
[[nodiscard]] auto sum(const R& in, detail::CallSite site = {}) {
  using T = detail::Sum<detail::RangeValue<R>>;
  if constexpr (detail::Filtered<R> && detail::AddsZero<T>) {
    const auto or_zero = [&](const detail::IndexValue& i) {
      const auto candidate = in.detail_candidate(i);
      return kiln::select(candidate.kept, candidate.value, decltype(candidate.value)());
    };
    return async::sum(detail::tabulated(detail::extent_of(in), or_zero), site);
  } else {
    return async::reduce(in, T{}, std::plus<>{}, site);
  }
}

template <DeviceRange A, DeviceRange B>
[[nodiscard]] auto inner_product(const A& a, const B& b, detail::CallSite site = {}) {
  return async::sum(detail::mapped_pairs("inner_product", a, b, detail::WideProduct{}), site);
}

template <DeviceRange A, DeviceRange B, Element Init, class Op = std::plus<>,
          class F = std::multiplies<>>
[[nodiscard]] auto inner_product(const A& a, const B& b, const Init& init, const Op& op = {},
                                 const F& product = {}, detail::CallSite site = {}) {
  return async::reduce(detail::mapped_pairs("inner_product", a, b, product), init, op, site);
}

template <ReducibleRange R>
[[nodiscard]] auto min_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme("min_value", in, minimum{}, site);
}

template <ReducibleRange R>
[[nodiscard]] auto max_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme("max_value", in, maximum{}, site);
}

template <ReducibleRange R, class P>
[[nodiscard]] Scalar<std::size_t> count_if(const R& in, const P& predicate,
                                           detail::CallSite site = {}) {
  const auto holds = [&](const detail::IndexValue& i) {
    return detail::holds_at(in, i, predicate);
  };
  return async::reduce(detail::tabulated(detail::extent_of(in), holds), std::size_t{0},
                       std::plus<>{}, site);
}

template <ReducibleRange R, detail::Broadcast X = detail::RangeValue<R>>
[[nodiscard]] Scalar<std::size_t> count(const R& in, const X& value, detail::CallSite site = {}) {
  return async::count_if(in, detail::equals(value), site);
}

}  // namespace async

/// Folds `in` from `init` with the associative `op`, in the type of `op(init, element)`. Elements
/// keep their order unless `op` is known to commute. Float results repeat on one device. Plain
/// arithmetic that is not associative, such as `std::minus`, runs serially, from left to right.
template <ReducibleRange R, Element Init = detail::RangeValue<R>, class F = std::plus<>>
[[nodiscard]] auto reduce(const R& in, const Init& init = {}, const F& op = {},
                          detail::CallSite site = {}) {
  return async::reduce(in, init, op, site).get(site);
}

/// `reduce` over `f(in[i])`, in one pass.
template <ReducibleRange R, Element Init, class Op, class F>
[[nodiscard]] auto transform_reduce(const R& in, const Init& init, const Op& op, const F& f,
                                    detail::CallSite site = {}) {
  return async::transform_reduce(in, init, op, f, site).get(site);
}

/// The sum, which for integers has 64 bits.
template <ReducibleRange R>
[[nodiscard]] auto sum(const R& in, detail::CallSite site = {}) {
  return async::sum(in, site).get(site);
}

/// The sum of `a[i] * b[i]`. Integers are multiplied and added in 64 bits.
template <DeviceRange A, DeviceRange B>
[[nodiscard]] auto inner_product(const A& a, const B& b, detail::CallSite site = {}) {
  return async::inner_product(a, b, site).get(site);
}

/// `reduce` over `product(a[i], b[i])`.
template <DeviceRange A, DeviceRange B, Element Init, class Op = std::plus<>,
          class F = std::multiplies<>>
[[nodiscard]] auto inner_product(const A& a, const B& b, const Init& init, const Op& op = {},
                                 const F& product = {}, detail::CallSite site = {}) {
  return async::inner_product(a, b, init, op, product, site).get(site);
}

/// The least element, or NaN if there is one. An empty range throws.
template <ReducibleRange R>
[[nodiscard]] detail::RangeValue<R> min_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme_value("min_value", in, minimum{}, site);
}

/// The greatest element, or NaN if there is one. An empty range throws.
template <ReducibleRange R>
[[nodiscard]] detail::RangeValue<R> max_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme_value("max_value", in, maximum{}, site);
}

/// The number of elements for which `predicate` holds.
template <ReducibleRange R, class P>
[[nodiscard]] std::size_t count_if(const R& in, const P& predicate, detail::CallSite site = {}) {
  return async::count_if(in, predicate, site).get(site);
}

/// The number of elements that equal `value`.
template <ReducibleRange R, detail::Broadcast X = detail::RangeValue<R>>
[[nodiscard]] std::size_t count(const R& in, const X& value, detail::CallSite site = {}) {
  return async::count(in, value, site).get(site);
}

/// Adds the forms with an executor first, for an algorithm and its `async` form.
#define KILN_DETAIL_REDUCTION_ON_EXECUTOR(algorithm) \
  KILN_DETAIL_ON_EXECUTOR(algorithm)                 \
  namespace async {                                  \
  KILN_DETAIL_ON_EXECUTOR(algorithm)                 \
  }
KILN_DETAIL_REDUCTION_ON_EXECUTOR(reduce)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(transform_reduce)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(sum)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(inner_product)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(min_value)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(max_value)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(count_if)
KILN_DETAIL_REDUCTION_ON_EXECUTOR(count)

}  // namespace kiln
