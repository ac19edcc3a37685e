// What all folds learn of their operator: how it may be grouped, and the type to accumulate in.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <kiln/dsl/control.hpp>
#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

/// What a fold may change of the order from left to right.
enum class FoldOrder {
  any,     ///< The operator commutes.
  kept,    ///< Only the grouping.
  serial,  ///< Nothing: the operator is not associative.
};

/// Whether `op` is plain arithmetic that gives another result when it is regrouped.
bool depends_on_grouping(const AnyFunction& op);

/// For a fold that is shared among a team.
[[noreturn]] void refuse_serial_operator();

template <class F>
inline constexpr bool never_associates = false;
template <class T>
inline constexpr bool never_associates<std::minus<T>> = true;
template <class T>
inline constexpr bool never_associates<std::divides<T>> = true;
template <class T>
inline constexpr bool never_associates<std::modulus<T>> = true;

/// Whether `fold_order` may be serial. A user's struct may define `-` as it likes.
template <class F, class Acc>
concept MayBeSerial =
    !is_commutative<F, Acc> && !std::same_as<Acc, bool> &&
    (ScalarElement<Acc> || OfFamily<Acc, Family::vec> || OfFamily<Acc, Family::complex>);

template <class Acc, class F>
FoldOrder fold_order([[maybe_unused]] const F& op) {
  if constexpr (!MayBeSerial<F, Acc>) {
    return is_commutative<F, Acc> ? FoldOrder::any : FoldOrder::kept;
  } else if constexpr (never_associates<F>) {
    return FoldOrder::serial;
  } else {
    const bool serial = depends_on_grouping(AnyFunction::of<Acc(Acc, Acc)>(op));
    return serial ? FoldOrder::serial : FoldOrder::kept;
  }
}

/// A fold of `in` whose results go to `out`, with its types erased. Both take accumulators.
struct Fold {
  [[nodiscard]] const Type& accumulator() const { return *combine.result(); }

  AnyRange in;
  AnyRange out;
  AnyFunction combine;
  FoldOrder order;
  const void* initial;  ///< The accumulator to start from, on the host. It may be null.
  CallSite site;
};

/// It refers to all its arguments.
template <class Acc, class In, class Out, class F>
Fold fold_of(const In& in, Out& out, const F& op, const Acc* initial, CallSite site) {
  static_assert(ConvertsTo<RangeValue<In>, Acc>,
                "Partial results are joined, so the elements must convert to the type that the "
                "operator returns. Convert them with kiln::views::transform.");
  return {AnyRange::input<Acc>(in),
          AnyRange::output<Acc>(out),
          AnyFunction::of<Acc(Acc, Acc)>(op),
          fold_order<Acc>(op),
          initial,
          site};
}

/// In a trace, the fold from left to right of `first` and `count` elements of `in`, which lie
/// `step` apart from `start` on.
template <class Acc, class R, class F>
Value<Acc> fold_serially(const R& in, const IndexValue& start, std::size_t count, std::size_t step,
                         const Acc& first, const F& op) {
  Var<Acc> total(first);
  const auto add = [&](const auto& element) {
    total = kiln::cast<Acc>(call(op, Value<Acc>(total), Value<Acc>(kiln::cast<Acc>(element))));
  };
  kiln::loop(0, index_value(count), [&](const auto& k) {
    const auto element = element_at(in, start + k * index_value(step));
    if constexpr (Filtered<R>) {
      kiln::when(element.kept, [&] { add(element.value); });
    } else {
      add(element);
    }
  });
  return Value<Acc>(total);
}

/// `Acc`, widened lane by lane so that no sum overflows or rounds sooner than an `Out` would.
template <class Acc, class Out>
struct WidenedTag : Tag<Acc> {};
template <std::integral Acc, std::integral Out>
struct WidenedTag<Acc, Out> : std::conditional<(sizeof(Out) > sizeof(Acc)), Out, Acc> {};
template <std::integral Acc, std::floating_point Out>
struct WidenedTag<Acc, Out> : std::conditional<(sizeof(Acc) < 8), std::int64_t, Acc> {};
template <std::floating_point Acc, std::floating_point Out>
struct WidenedTag<Acc, Out> : std::common_type<Acc, Out> {};
template <std::floating_point Out>
struct WidenedTag<half, Out> : Tag<Out> {};
template <class Acc, class Out, std::size_t N>
struct WidenedTag<Vec<Acc, N>, Vec<Out, N>> : Tag<Vec<typename WidenedTag<Acc, Out>::type, N>> {};
template <class Acc, class Out>
struct WidenedTag<std::complex<Acc>, std::complex<Out>>
    : Tag<std::complex<typename WidenedTag<Acc, Out>::type>> {};

/// The type in which a fold of `T` from `Init` is kept, if its results are stored as `Out`.
template <class F, class Init, class T, class Out>
using AccumulatorFor = typename std::conditional_t<std::same_as<F, std::plus<>>,
                                                   WidenedTag<Accumulator<F, Init, T>, Out>,
                                                   Tag<Accumulator<F, Init, T>>>::type;

}  // namespace kiln::detail
