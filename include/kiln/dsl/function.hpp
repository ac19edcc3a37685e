// Calling a user's callable on traced values, and kiln::function.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/functors.hpp>
#include <kiln/dsl/math.hpp>

namespace kiln {
namespace detail {

/// A lazy expression may refer to the parameters of the lambda that returned it.
template <Unevaluated X>
auto evaluated(const X& x) {
  return Evaluation<X>::of(x);
}

template <class F>
concept GenericCallable = std::is_class_v<F> && !requires {
  &F::operator();
};

template <class F>
inline constexpr bool is_standard_order = false;
template <>
inline constexpr bool is_standard_order<std::less<>> = true;
template <>
inline constexpr bool is_standard_order<std::greater<>> = true;

/// Calls `f`, spreading a lone tuple over the parameters if `f` does not take it whole.
template <class F, class... X>
auto invoke(const F& f, X&... x) {
  if constexpr (std::invocable<const F&, X&...>) {
    if constexpr (Unevaluated<std::invoke_result_t<const F&, X&...>>) {
      return detail::evaluated(f(x...));
    } else {
      return f(x...);
    }
  } else if constexpr (std::invocable<F&, X&...>) {
    static_assert(never<F>,
                  "Kiln calls a lambda once for each path, not for each element, so it must not be "
                  "mutable. Keep changing state in a kiln::Var inside it.");
  } else if constexpr (sizeof...(X) == 1 && (OperandOf<X, Family::tuple> && ...)) {
    return with_members<ElementOf<X>...>(
        [&](auto... i) { return detail::invoke(f, member<i()>(pick<0>(x...))...); });
  } else if constexpr (is_standard_order<F>) {
    static_assert(never<F>,
                  "These elements have no < that works on traced values. Pass a comparator, as in "
                  "[](auto a, auto b) { return a.key < b.key; }.");
    return Value<bool>();
  } else if constexpr (std::same_as<F, Plus>) {
    static_assert(never<F>,
                  "These elements have no + that works on traced values. Pass an operator, as in "
                  "[](auto a, auto b) { ... }.");
    return pick<0>(x...);
  } else if constexpr (GenericCallable<F>) {
    // The fault is in its body or in the number of its parameters, and the compiler names that.
    f(x...);  // A lambda takes one auto parameter for each input.
    return Value<Erroneous>();
  } else {
    static_assert(never<F>,
                  "This lambda cannot be called on traced values. Give it one auto parameter for "
                  "each input: [](auto v) { ... }, not [](float v) { ... }.");
    return Value<Erroneous>();
  }
}

/// Each activation gets its own copies of the arguments, which it may change.
template <class F, class... X>
auto invoke_on_copies(const F& f, X... x) {
  return detail::invoke(traceable(f), x...);
}

template <class X>
struct PassedTag : Tag<const X&> {};
template <Operand X>
struct PassedTag<X> : Tag<std::remove_const_t<Result<ElementOf<X>, X>>> {};

template <class X>
requires(!std::copy_constructible<X>) && requires(const X& x) { x.view(); }
struct PassedTag<X> : Tag<decltype(std::declval<const X&>().view())> {};

/// How a function receives `X`: an element by value, a buffer as a view that reads it, and anything
/// else by reference.
template <class X>
using Passed = typename PassedTag<X>::type;

template <class F, class... X>
using Invoked = decltype(invoke_on_copies<F, Passed<X>...>(std::declval<const F&>(),
                                                           std::declval<Passed<X>>()...));

/// The element type that `F` returns for elements of the types `T...`.
template <class F, class... T>
using CallResult = ElementOf<Invoked<F, Value<T>...>>;

template <class F, class... X>
using Called = std::conditional_t<std::is_void_v<Invoked<F, X...>>, void,
                                  Result<ElementOf<Invoked<F, X...>>, Invoked<F, X...>, X...>>;

/// Calls `f` in a body of its own, so that its native branches rejoin when it returns.
template <class F, class... X>
Called<F, X...> call_from(const BodyOrigin& origin, const F& f, const X&... x) {
  const auto run = [&] { return invoke_on_copies<F, Passed<X>...>(f, Passed<X>(x)...); };
  using R = Called<F, X...>;
  if constexpr (std::is_void_v<R>) {
    run_function({}, run, origin);
  } else if constexpr (Traced<R>) {
    static_assert(
        Operand<R>,
        "A lambda must return a scalar, an enum, a vector, a tuple or a KILN_STRUCT type.");
    Terms<ElementOf<R>> results;
    run_function(
        results, [&] { results = result_terms<ElementOf<R>>(run()); }, origin);
    return from_terms<R>(results.data());
  } else {
    return run();
  }
}

template <class F, class... X>
Called<F, X...> call(const F& f, const X&... x) {
  return call_from({}, f, x...);
}

/// Hands on what a function does to its `copy` of an argument, if it takes that by reference.
template <class X, class Copy>
struct WriteBack {
  WriteBack(X&, const Copy&) {}
  void apply() const {}
};

template <Traced X, class Copy>
requires(!std::is_const_v<X>) struct WriteBack<X, Copy> {
  WriteBack(X& x, const Copy& its_copy) : argument(x), copy(its_copy) {}

  void apply() const {
    const auto after = terms<ElementOf<X>>(copy);
    std::size_t k = 0;
    for_each_leaf(argument, [&](auto& leaf) {
      leaf.detail_cell().follow(before[k], after[k]);
      ++k;
    });
  }

  X& argument;
  const Copy& copy;
  Terms<ElementOf<X>> before = terms<ElementOf<X>>(copy);
};

template <Element X>
requires(!std::is_const_v<X>) struct WriteBack<X, X> {
  WriteBack(X& x, const X& its_copy) : argument(x), copy(its_copy) {
    read_leaves(before, type_of<X>(), &copy);
  }

  // The argument itself may have changed meanwhile, as a capture.
  void apply() const {
    std::size_t k = 0;
    bool changed = false;
    for_each_leaf(copy, [&](const auto& leaf) { changed |= term(leaf).bits != before[k++].bits; });
    if (changed) assign_plain(argument, copy);
  }

  X& argument;
  const X& copy;
  Terms<X> before;
};

template <class F>
struct Function {
  template <class... X>
  Called<F, std::remove_cvref_t<X>...> operator()(X&&... x) const {
    const auto run = [&]<class... Copy>(Copy&... copy) {
      const std::tuple links{WriteBack<std::remove_reference_t<X>, Copy>(x, copy)...};
      const auto hand_on = [&] { std::apply([](const auto&... l) { (l.apply(), ...); }, links); };
      if constexpr (std::is_void_v<Invoked<F, std::remove_cvref_t<X>...>>) {
        detail::invoke(traceable(function), copy...);
        hand_on();
      } else {
        auto result = detail::invoke(traceable(function), copy...);
        hand_on();
        return result;
      }
    };
    return call_from(origin_of<F>(site), run, x...);
  }

  F function;
  CallSite site = CallSite::unknown();
};

/// The type in which a fold of `T` from `Init` is kept.
template <class F, class Init, class T>
using Accumulator = CallResult<F, Init, T>;

}  // namespace detail

/// Makes `f` a reusable device function: its native branches rejoin when it returns, so they do not
/// multiply the paths of its caller. By reference, it may change a `Var` or an element.
template <std::copy_constructible F>
detail::Function<F> function(F f, detail::CallSite site = {}) {
  return {std::move(f), site};
}

}  // namespace kiln
