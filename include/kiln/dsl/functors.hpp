// Functors on traced values: the standard's, minimum and maximum, and which of them commute.
#pragma once

#include <concepts>
#include <functional>
#include <utility>

#include <kiln/dsl/classes.hpp>
#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/math.hpp>
#include <kiln/dsl/vec.hpp>

namespace kiln {

/// The smaller of two values, or NaN if either is. Vectors go lane by lane.
struct minimum {
  template <detail::Operand A, detail::Operand B>
  detail::Result<detail::CommonOf<A, B>, A, B> operator()(const A& a, const B& b) const {
    if constexpr (detail::VecOperand<B>) {
      return detail::lanewise(*this, a, b);
    } else if constexpr (detail::ScalarOperand<B> && !detail::IntegerOperand<B>) {
      return kiln::select(b != b, b, kiln::min(a, b));
    } else {
      return kiln::min(a, b);
    }
  }
};

/// The larger of two values, or NaN if either is. Vectors go lane by lane.
struct maximum {
  template <detail::Operand A, detail::Operand B>
  detail::Result<detail::CommonOf<A, B>, A, B> operator()(const A& a, const B& b) const {
    if constexpr (detail::VecOperand<B>) {
      return detail::lanewise(*this, a, b);
    } else if constexpr (detail::ScalarOperand<B> && !detail::IntegerOperand<B>) {
      return kiln::select(b != b, b, kiln::max(a, b));
    } else {
      return kiln::max(a, b);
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
KILN_DETAIL_X(plus, T)
KILN_DETAIL_X(minus, T)
KILN_DETAIL_X(multiplies, T)
KILN_DETAIL_X(divides, T)
KILN_DETAIL_X(modulus, T)
KILN_DETAIL_X(negate, T)
KILN_DETAIL_X(bit_and, T)
KILN_DETAIL_X(bit_or, T)
KILN_DETAIL_X(bit_xor, T)
KILN_DETAIL_X(bit_not, T)
KILN_DETAIL_X(equal_to, bool)
KILN_DETAIL_X(not_equal_to, bool)
KILN_DETAIL_X(less, bool)
KILN_DETAIL_X(less_equal, bool)
KILN_DETAIL_X(greater, bool)
KILN_DETAIL_X(greater_equal, bool)
KILN_DETAIL_X(logical_and, bool)
KILN_DETAIL_X(logical_or, bool)
KILN_DETAIL_X(logical_not, bool)
#undef KILN_DETAIL_X

/// `std::plus`, which also adds tuples and pairs, member by member.
struct Plus {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const -> decltype(a + b) {
    return a + b;
  }
  template <class A, ConvertsTo<ElementOf<A>> B>
  requires((OperandOf<A, Family::tuple> || OperandOf<A, Family::pair>)&&!requires(A a, B b) {
    a + b;
  }) auto
  operator()(const A& a, const B& b) const {
    return with_members<ElementOf<A>>([&](auto... i) {
      if constexpr (OperandOf<A, Family::pair>) {
        return kiln::make_pair((*this)(member<i()>(a), member<i()>(b))...);
      } else {
        return kiln::make_tuple((*this)(member<i()>(a), member<i()>(b))...);
      }
    });
  }
};

inline Plus traceable(const std::plus<>&) { return {}; }

#define KILN_DETAIL_X(functor) \
  inline std::functor<> traceable(const std::ranges::functor&) { return {}; }
KILN_DETAIL_X(equal_to)
KILN_DETAIL_X(not_equal_to)
KILN_DETAIL_X(less)
KILN_DETAIL_X(less_equal)
KILN_DETAIL_X(greater)
KILN_DETAIL_X(greater_equal)
#undef KILN_DETAIL_X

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

template <class F>
inline constexpr bool always_commutes = std::same_as<F, minimum> || std::same_as<F, maximum>;
template <class F>
inline constexpr bool always_commutes<Commutative<F>> = true;
#define KILN_DETAIL_X(functor) \
  template <class T>           \
  inline constexpr bool always_commutes<std::functor<T>> = true;
KILN_DETAIL_X(plus)
KILN_DETAIL_X(multiplies)
KILN_DETAIL_X(bit_and)
KILN_DETAIL_X(bit_or)
KILN_DETAIL_X(bit_xor)
KILN_DETAIL_X(logical_and)
KILN_DETAIL_X(logical_or)
#undef KILN_DETAIL_X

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

}  // namespace detail

/// Promises that `op(a, b)` equals `op(b, a)`, which lets a reduction take elements in any order.
template <std::copy_constructible F>
detail::Commutative<F> commutative(F op) {
  return {std::move(op)};
}

}  // namespace kiln
