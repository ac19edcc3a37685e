// Folds by keys that lie in any order: group_by and reduce_by_index.
#pragma once

#include <concepts>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/order.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/rows.hpp>

namespace kiln {
namespace detail {

/// The keys and the totals. `values` is loaded in the type of `combine`.
std::pair<Span, Span> run_group_by(const AnyRange& keys, const AnyRange& values,
                                   const AnyFunction& combine, CallSite site);
/// `indices` is loaded as 64-bit unsigned numbers, and `out` both loads and stores that type.
void run_reduce_by_index(const AnyRange& indices, const AnyRange& values, const AnyRange& out,
                         const AnyFunction& combine, CallSite site);

// The same two, in a way that `value_and_grad` can follow.
std::pair<Span, Span> follow_group_by(const AnyRange& keys, const AnyRange& values,
                                      const AnyFunction& combine, CallSite site);
void follow_reduce_by_index(const AnyRange& indices, const AnyRange& values, const AnyRange& out,
                            const AnyFunction& combine, CallSite site);

/// As `Sum`, and member by member for tuples.
template <class T>
struct GroupSumTag : SumTag<T> {};
template <class... T>
struct GroupSumTag<std::tuple<T...>> : Tag<std::tuple<typename GroupSumTag<T>::type...>> {};
template <class A, class B>
struct GroupSumTag<std::pair<A, B>>
    : Tag<std::pair<typename GroupSumTag<A>::type, typename GroupSumTag<B>::type>> {};

/// The type of a group's total.
template <class F, class T>
using GroupTotal = typename std::conditional_t<std::same_as<F, std::plus<>>, GroupSumTag<T>,
                                               Tag<Accumulator<F, T, T>>>::type;

template <class F>
concept GroupOperator = Callback<F> && !InParts<F>;

/// The groups of ranges that are cut into parts. Their own header specialises it.
template <class R>
struct GroupsOfParts {};

struct GroupBy {
  template <ReducibleRange Keys, ReducibleRange Values, GroupOperator F = std::plus<>>
  [[nodiscard]] auto operator()(const Keys& keys, const Values& values, const F& op = {},
                                CallSite site = {}) const {
    using Key = RangeValue<Keys>;
    using Acc = GroupTotal<F, RangeValue<Values>>;
    const auto [found, totals] =
        follow_group_by(AnyRange::input(keys), AnyRange::input<Acc>(values),
                        AnyFunction::of<Acc(Acc, Acc)>(op), site);
    return std::pair(Buffer<Key>::detail_of(found), Buffer<Acc>::detail_of(totals));
  }

  template <KeyedRange R, GroupOperator F = std::plus<>>
  [[nodiscard]] auto operator()(const R& rows, const F& op = {}, CallSite site = {}) const {
    return (*this)(mapped(rows, key_of_row), mapped(rows, value_of_row), op, site);
  }

  template <InParts Keys, class Values, GroupOperator F = std::plus<>>
  requires InParts<Values> || DeviceRange<Values>
  [[nodiscard]] auto operator()(const Keys& keys, const Values& values, const F& op = {},
                                CallSite site = {}) const {
    return GroupsOfParts<Keys>::of(keys, values, op, site);
  }
};

struct ReduceByIndex {
  template <ReducibleRange Indices, ReducibleRange Values, OutputRange Out,
            GroupOperator F = std::plus<>>
  void operator()(const Indices& indices, const Values& values, Out&& out, const F& op = {},
                  CallSite site = {}) const {
    static_assert(std::integral<RangeValue<Indices>>,
                  "Indices must be integers. For other keys, use kiln::group_by.");
    using Acc = Accumulator<F, RangeValue<Out>, RangeValue<Values>>;
    check_stores<Acc, Out>();
    follow_reduce_by_index(AnyRange::input<std::uint64_t>(indices), AnyRange::input<Acc>(values),
                           AnyRange::input_output(out).as(type_of<Acc>()),
                           AnyFunction::of<Acc(Acc, Acc)>(op), site);
  }

  template <KeyedRange R, OutputRange Out, GroupOperator F = std::plus<>>
  void operator()(const R& rows, Out&& out, const F& op = {}, CallSite site = {}) const {
    (*this)(mapped(rows, key_of_row), mapped(rows, value_of_row), out, op, site);
  }
};

}  // namespace detail

/// `auto [distinct, totals] = group_by(keys, values[, op])` folds the values of each key, and gives
/// the groups in no order. Keys are as in a `HashSet`. `op` must associate and commute; under the
/// default `+`, integers are summed in 64 bits. `group_by(rows[, op])` takes tuples that start with
/// the key.
inline constexpr detail::GroupBy group_by;

/// `reduce_by_index(indices, values, out[, op])` folds each value into `out[index]`, which keeps
/// what it held. Indices out of range are ignored. `op` must associate and commute.
inline constexpr detail::ReduceByIndex reduce_by_index;

}  // namespace kiln
