// Reductions: reduce, transform_reduce, sum, min_value, max_value and count_if.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

/// Folds the hook `load` over `n >= 1` indices with `combine`, and returns `finish` of the total.
Span run_reduce(Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                bool commutative, CallSite site);

[[noreturn]] void refuse_empty(const char* algorithm);

/// Leaves `finish` of the fold of a range that is not empty on the device.
template <class Acc, class R, class F, class Finish>
View<CallResult<Finish, Acc>> fold(const R& in, const F& op, const Finish& finish, CallSite site) {
  using Out = CallResult<Finish, Acc>;
  static_assert(ConvertsTo<RangeValue<R>, Acc>,
                "A reduction joins partial results, so its elements must convert to the type that "
                "the operator returns. Convert them with kiln::transform_reduce.");
  Trace trace;
  trace_load<Acc>(trace, "load", in);
  trace_hook<Acc(Acc, Acc)>(trace, "combine", op);
  trace_hook<Out(Acc)>(trace, "finish", finish);
  return View<Out>(
      run_reduce(trace, in.size(), type_of<Acc>(), type_of<Out>(), is_commutative<F, Acc>, site));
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

template <class R, class F>
RangeValue<R> extreme(const char* algorithm, const R& in, const F& op, CallSite site) {
  if (in.size() == 0) refuse_empty(algorithm);
  return fold<RangeValue<R>>(in, op, std::identity{}, site).get(0, site);
}

}  // namespace detail

/// Folds `in` from `init` with the associative `op`, in the type of `op(init, element)`. Elements
/// keep their order unless `op` is known to commute. Float results repeat on one device.
template <DeviceRange R, Element Init, class F = std::plus<>>
[[nodiscard]] auto reduce(const R& in, const Init& init, const F& op = {},
                          detail::CallSite site = {}) {
  using Acc = detail::Accumulator<F, Init, detail::RangeValue<R>>;
  const Acc first = kiln::cast<Acc>(init);
  if (in.size() == 0) return first;
  const auto finish = [&](const auto& total) {
    return kiln::cast<Acc>(detail::call(op, Value<Acc>(first), total));
  };
  return detail::fold<Acc>(in, op, finish, site).get(0, site);
}

/// `reduce` over `f(in[i])`, in one pass.
template <DeviceRange R, Element Init, class Op, class F>
[[nodiscard]] auto transform_reduce(const R& in, const Init& init, const Op& op, const F& f,
                                    detail::CallSite site = {}) {
  return kiln::reduce(detail::mapped(in, f), init, op, site);
}

/// The sum, which for integers has 64 bits.
template <DeviceRange R>
[[nodiscard]] auto sum(const R& in, detail::CallSite site = {}) {
  return kiln::reduce(in, detail::Sum<detail::RangeValue<R>>{}, std::plus<>{}, site);
}

/// The least element, or NaN if there is one. An empty range throws.
template <DeviceRange R>
[[nodiscard]] detail::RangeValue<R> min_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme("min_value", in, minimum{}, site);
}

/// The greatest element, or NaN if there is one. An empty range throws.
template <DeviceRange R>
[[nodiscard]] detail::RangeValue<R> max_value(const R& in, detail::CallSite site = {}) {
  return detail::extreme("max_value", in, maximum{}, site);
}

/// The number of elements for which `predicate` holds.
template <DeviceRange R, class P>
[[nodiscard]] std::size_t count_if(const R& in, const P& predicate, detail::CallSite site = {}) {
  const auto holds = [&](const auto& v) { return kiln::cast<bool>(detail::call(predicate, v)); };
  return kiln::sum(detail::mapped(in, holds), site);
}

KILN_DETAIL_ON_EXECUTOR(reduce)
KILN_DETAIL_ON_EXECUTOR(transform_reduce)
KILN_DETAIL_ON_EXECUTOR(sum)
KILN_DETAIL_ON_EXECUTOR(min_value)
KILN_DETAIL_ON_EXECUTOR(max_value)
KILN_DETAIL_ON_EXECUTOR(count_if)

}  // namespace kiln
