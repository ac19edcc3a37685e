// Calling a user's callable on traced values: kiln::function, and the standard functors.
#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/math.hpp>

namespace kiln {

/// The smaller of two values, or NaN if either is.
struct minimum {
  template <detail::Operand A, detail::Operand B>
  detail::Result<detail::CommonOf<A, B>, A, B> operator()(const A& a, const B& b) const {
    if constexpr (detail::ScalarOperand<B> && !detail::IntegerOperand<B>) {
      return kiln::select(b != b, b, kiln::min(a, b));
    } else {
      return min(a, b);
    }
  }
};

/// The larger of two values, or NaN if either is.
struct maximum {
  template <detail::Operand A, detail::Operand B>
  detail::Result<detail::CommonOf<A, B>, A, B> operator()(const A& a, const B& b) const {
    if constexpr (detail::ScalarOperand<B> && !detail::IntegerOperand<B>) {
      return kiln::select(b != b, b, kiln::max(a, b));
    } else {
      return max(a, b);
    }
  }
};

namespace detail {

template <class F>
struct Commutative {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    return function(a, b);
  }

  F function;
};

/// A standard functor of a fixed type: it converts its arguments to `In` and its result to `Out`.
template <class Transparent, class In, class Out>
struct Typed {
  template <ConvertsTo<In>... X>
  Result<Out, X...> operator()(const X&... x) const {
    return kiln::cast<Out>(Transparent{}(kiln::cast<In>(x)...));
  }
};

/// The callable that stands for `f` on traced values.
template <class F>
const F& traceable(const F& f) {
  return f;
}

#define KILN_DETAIL_X(functor, Out)                                 \
  template <Element T>                                              \
  Typed<std::functor<>, T, Out> traceable(const std::functor<T>&) { \
    return {};                                                      \
  }
// clang-format off
KILN_DETAIL_X(plus, T) KILN_DETAIL_X(minus, T) KILN_DETAIL_X(multiplies, T)
KILN_DETAIL_X(divides, T) KILN_DETAIL_X(modulus, T) KILN_DETAIL_X(negate, T)
KILN_DETAIL_X(bit_and, T) KILN_DETAIL_X(bit_or, T) KILN_DETAIL_X(bit_xor, T)
KILN_DETAIL_X(bit_not, T) KILN_DETAIL_X(equal_to, bool) KILN_DETAIL_X(not_equal_to, bool)
KILN_DETAIL_X(less, bool) KILN_DETAIL_X(less_equal, bool) KILN_DETAIL_X(greater, bool)
KILN_DETAIL_X(greater_equal, bool) KILN_DETAIL_X(logical_and, bool)
KILN_DETAIL_X(logical_or, bool) KILN_DETAIL_X(logical_not, bool)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(functor) \
  inline std::functor<> traceable(const std::ranges::functor&) { return {}; }
KILN_DETAIL_X(equal_to) KILN_DETAIL_X(not_equal_to) KILN_DETAIL_X(less)
KILN_DETAIL_X(less_equal) KILN_DETAIL_X(greater) KILN_DETAIL_X(greater_equal)
#undef KILN_DETAIL_X
    // clang-format on

    template <class M, class T>
    auto traceable(M T::*const& pointer) {
  return [pointer](const auto& x) -> decltype(kiln::field(x, pointer)) {
    return kiln::field(x, pointer);
  };
}

template <class F>
decltype(auto) traceable(const Commutative<F>& f) {
  return traceable(f.function);
}

/// Calls `f`, spreading a lone tuple over the parameters if `f` does not take it whole.
template <class F, class... X>
auto invoke(const F& f, X&... x) {
  if constexpr (std::invocable<const F&, X&...>) {
    return f(x...);
  } else if constexpr (std::invocable<F&, X&...>) {
    static_assert(never<F>,
                  "Kiln calls a lambda once for each path, not for each element, so it must not be "
                  "mutable. Keep changing state in a kiln::Var inside it.");
  } else if constexpr (sizeof...(X) == 1 && (OperandOf<X, Family::tuple> && ...)) {
    return with_members<ElementOf<X>...>(
        [&](auto... i) { return detail::invoke(f, member<i()>(pick<0>(x...))...); });
  } else {
    static_assert(never<F>,
                  "This lambda cannot be called on traced values. Give it one auto parameter for "
                  "each input: [](auto v) { ... }, not [](float v) { ... }.");
  }
}

/// Each run gets its own copies of the arguments, which it may change.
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
Called<F, X...> call(const F& f, const X&... x) {
  const auto run = [&] { return invoke_on_copies<F, Passed<X>...>(f, Passed<X>(x)...); };
  using R = Called<F, X...>;
  if constexpr (std::is_void_v<R>) {
    run_function({}, run);
  } else if constexpr (Traced<R>) {
    static_assert(Operand<R>,
                  "A lambda must return a scalar, a vector, a tuple or a KILN_STRUCT type.");
    Terms<ElementOf<R>> results;
    run_function(results, [&] { results = result_terms<ElementOf<R>>(run()); });
    return from_terms<R>(results.data());
  } else {
    return run();
  }
}

template <class F>
struct Function {
  template <class... X>
  Called<F, X...> operator()(const X&... x) const {
    return call(function, x...);
  }

  F function;
};

template <class F>
inline constexpr bool always_commutes = std::same_as<F, minimum> || std::same_as<F, maximum>;
template <class F>
inline constexpr bool always_commutes<Commutative<F>> = true;
#define KILN_DETAIL_X(functor) \
  template <class T>           \
  inline constexpr bool always_commutes<std::functor<T>> = true;
// clang-format off
KILN_DETAIL_X(plus) KILN_DETAIL_X(multiplies) KILN_DETAIL_X(bit_and) KILN_DETAIL_X(bit_or)
KILN_DETAIL_X(bit_xor) KILN_DETAIL_X(logical_and) KILN_DETAIL_X(logical_or)
#undef KILN_DETAIL_X
    // clang-format on

    template <class F>
    inline constexpr bool declared_commutative = false;
template <class F>
inline constexpr bool declared_commutative<Commutative<F>> = true;

/// Whether `F` is known to commute on `T`. A user's struct may define `*` as it likes.
template <class F, class T>
inline constexpr bool is_commutative = declared_commutative<F> ||
                                       (always_commutes<F> &&
                                        (ScalarElement<T> || OfFamily<T, Family::vec> ||
                                         OfFamily<T, Family::complex>));

/// The type in which a fold of `T` from `Init` is kept.
template <class F, class Init, class T>
using Accumulator = CallResult<F, Init, T>;

}  // namespace detail

/// Makes `f` a reusable device function: its native branches rejoin when it returns, so they do not
/// multiply the paths of its caller.
template <std::copy_constructible F>
detail::Function<F> function(F f) {
  return {std::move(f)};
}

/// Promises that `op(a, b)` equals `op(b, a)`, which lets a reduction take elements in any order.
template <std::copy_constructible F>
detail::Commutative<F> commutative(F op) {
  return {std::move(op)};
}

}  // namespace kiln
