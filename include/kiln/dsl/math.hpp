// The functions of <cmath> and <bit>, and min, max and clamp, on plain and traced scalars alike.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#include <kiln/dsl/convert.hpp>
#include <kiln/dsl/limits.hpp>
#include <kiln/dsl/operators.hpp>

namespace kiln {
namespace detail {

/// The type that a math function works in: float if that is the widest floating type given, and
/// otherwise double. Unlike in <cmath>, an integer beside a float does not bring in a double.
template <class... X>
struct FloatingTag : std::conditional<(std::same_as<ElementOf<X>, double> || ...) ||
                                          (std::integral<ElementOf<X>> && ...),
                                      double, float> {};
template <class... X>
using Floating = typename FloatingTag<X...>::type;

template <class Out, class Host, class... X>
Result<Out, X...> math(Builtin function, const Host& host, const X&... x) {
  if constexpr ((Traced<X> || ...)) {
    return record<Out, Floating<X...>>(function, x...);
  } else {
    return host(static_cast<Floating<X...>>(x)...);
  }
}

/// `value` as a literal if `X` is traced.
template <class X, class T>
std::conditional_t<Traced<X>, const Hybrid<T>, T> literal(T value) {
  if constexpr (Traced<X>) {
    return constant(value);
  } else {
    return value;
  }
}

}  // namespace detail

// The functions in the tables of <kiln/dsl/op.hpp> mean what they mean in <cmath>.
#define KILN_DETAIL_MATH(name, Out, ...) \
  return detail::math<Out>(              \
      detail::Builtin::name, [](auto... v) { return std::name(v...); }, __VA_ARGS__)

#define KILN_DETAIL_X(name)                                 \
  template <detail::ScalarOperand A>                        \
  detail::Result<detail::Floating<A>, A> name(const A& a) { \
    KILN_DETAIL_MATH(name, detail::Floating<A>, a);         \
  }
KILN_DETAIL_UNARY_MATH(KILN_DETAIL_X)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(name)                                                   \
  template <detail::ScalarOperand A, detail::ScalarOperand B>                 \
  detail::Result<detail::Floating<A, B>, A, B> name(const A& a, const B& b) { \
    using T = detail::Floating<A, B>;                                         \
    KILN_DETAIL_MATH(name, T, a, b);                                          \
  }
KILN_DETAIL_BINARY_MATH(KILN_DETAIL_X)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(name)                  \
  template <detail::ScalarOperand A>         \
  detail::Result<bool, A> name(const A& a) { \
    KILN_DETAIL_MATH(name, bool, a);         \
  }
KILN_DETAIL_MATH_TESTS(KILN_DETAIL_X)
#undef KILN_DETAIL_X

/// `a * b + c`, rounded once.
template <detail::ScalarOperand A, detail::ScalarOperand B, detail::ScalarOperand C>
detail::Result<detail::Floating<A, B, C>, A, B, C> fma(const A& a, const B& b, const C& c) {
  using T = detail::Floating<A, B, C>;
  KILN_DETAIL_MATH(fma, T, a, b, c);
}

/// The exponent of `a`. For zero and NaN, the value depends on the device.
template <detail::ScalarOperand A>
detail::Result<int, A> ilogb(const A& a) {
  KILN_DETAIL_MATH(ilogb, int, a);
}
#undef KILN_DETAIL_MATH

/// `1 / sqrt(a)`, within two units in the last place.
template <detail::ScalarOperand A>
detail::Result<detail::Floating<A>, A> rsqrt(const A& a) {
  return detail::math<detail::Floating<A>>(
      detail::Builtin::rsqrt, [](auto v) { return 1 / std::sqrt(v); }, a);
}

/// `a` times two to the power `exponent`.
template <detail::ScalarOperand A, detail::IntegerOperand B>
detail::Result<detail::Floating<A>, A, B> ldexp(const A& a, const B& exponent) {
  using T = detail::Floating<A>;
  if constexpr (detail::Traced<A> || detail::Traced<B>) {
    return detail::record<T, T>(detail::Builtin::ldexp, a, exponent);
  } else {
    return std::ldexp(static_cast<T>(a), static_cast<int>(exponent));
  }
}

/// The same as `ldexp`.
template <detail::ScalarOperand A, detail::IntegerOperand B>
detail::Result<detail::Floating<A>, A, B> scalbn(const A& a, const B& exponent) {
  return kiln::ldexp(a, exponent);
}

/// The same as `rint`.
template <detail::ScalarOperand A>
detail::Result<detail::Floating<A>, A> nearbyint(const A& a) {
  return kiln::rint(a);
}

// Rounding to an integer type, which must hold the result.
#define KILN_DETAIL_X(name, Integer, rounding)     \
  template <detail::ScalarOperand A>               \
  detail::Result<Integer, A> name(const A& a) {    \
    return kiln::cast<Integer>(kiln::rounding(a)); \
  }
KILN_DETAIL_X(lround, long, round)
KILN_DETAIL_X(llround, long long, round)
KILN_DETAIL_X(lrint, long, rint)
KILN_DETAIL_X(llrint, long long, rint)
#undef KILN_DETAIL_X

/// The fraction of `a`, in [0.5, 1), with its power of two in `*exponent`.
template <detail::ScalarOperand A, detail::IntegerOperand E>
detail::Result<detail::Floating<A>, A> frexp(const A& a, E* exponent) {
  const auto x = kiln::cast<detail::Floating<A>>(a);
  const auto zero = detail::literal<A>(0);
  const auto ordinary = kiln::select(kiln::isfinite(x), x != zero, detail::literal<A>(false));
  const auto power = kiln::select(ordinary, kiln::ilogb(x), zero - 1) + 1;
  *exponent = kiln::cast<detail::ElementOf<E>>(power);
  return kiln::ldexp(x, -power);
}

/// The fractional part of `a`, with the whole part in `*whole`.
template <detail::ScalarOperand A, detail::ScalarOperand W>
detail::Result<detail::Floating<A>, A> modf(const A& a, W* whole) {
  const auto x = kiln::cast<detail::Floating<A>>(a);
  *whole = kiln::trunc(x);
  return kiln::copysign(kiln::select(kiln::isinf(x), detail::literal<A>(0), x - kiln::trunc(x)), x);
}

/// As in C++, the absolute value of an `int` is an `int`.
template <detail::ScalarOperand A>
detail::Result<detail::PromotedOf<A>, A> abs(const A& a) {
  if constexpr (!detail::IntegerOperand<A>) {
    return kiln::fabs(a);
  } else if constexpr (std::is_unsigned_v<detail::ElementOf<A>>) {
    return +a;
  } else {
    return kiln::select(a < detail::literal<A>(0), -a, +a);
  }
}

/// As `std::min`, in the common type: `a` unless `b` is less.
template <detail::Operand A, detail::Operand B>
detail::Result<detail::CommonOf<A, B>, A, B> min(const A& a, const B& b) requires(
    !detail::OperandOf<A, detail::Family::vec>) {
  const auto x = kiln::cast<detail::CommonOf<A, B>>(a);
  const auto y = kiln::cast<detail::CommonOf<A, B>>(b);
  return kiln::select(y < x, y, x);
}

/// As `std::max`, in the common type: `a` unless it is less than `b`.
template <detail::Operand A, detail::Operand B>
detail::Result<detail::CommonOf<A, B>, A, B> max(const A& a, const B& b) requires(
    !detail::OperandOf<A, detail::Family::vec>) {
  const auto x = kiln::cast<detail::CommonOf<A, B>>(a);
  const auto y = kiln::cast<detail::CommonOf<A, B>>(b);
  return kiln::select(x < y, y, x);
}

/// `a` held within [low, high], in the common type.
template <detail::ScalarOperand A, detail::ScalarOperand L, detail::ScalarOperand H>
detail::Result<detail::CommonOf<detail::CommonOf<A, L>, H>, A, L, H> clamp(const A& a, const L& low,
                                                                           const H& high) {
  return kiln::min(kiln::max(a, low), high);
}

/// `a` at `t = 0` and `b` at `t = 1`, both exactly.
template <detail::ScalarOperand A, detail::ScalarOperand B, detail::ScalarOperand T>
detail::Result<detail::Floating<A, B, T>, A, B, T> lerp(const A& a, const B& b, const T& t) {
  const auto weight = kiln::cast<detail::Floating<A, B, T>>(t);
  return (detail::literal<T>(1) - weight) * a + weight * b;
}

/// The number of one bits.
template <detail::IntegerOperand A>
detail::Result<int, A> popcount(const A& a) {
  return detail::record<int, detail::ElementOf<A>>(detail::Builtin::popcount, a);
}

/// The number of leading zero bits, in the type of `a`. Of zero, that is all of them.
template <detail::IntegerOperand A>
detail::Result<int, A> clz(const A& a) {
  return detail::record<int, detail::ElementOf<A>>(detail::Builtin::clz, a);
}

/// The number of trailing zero bits, in the type of `a`. Of zero, that is all of them.
template <detail::IntegerOperand A>
detail::Result<int, A> ctz(const A& a) {
  using U = std::make_unsigned_t<detail::ElementOf<A>>;
  const auto bits = kiln::cast<U>(a);
  return kiln::popcount(kiln::cast<U>(~bits & (bits - detail::literal<A>(1))));
}

/// The upper half of the full product, in the common type.
template <detail::IntegerOperand A, detail::IntegerOperand B>
detail::Result<detail::CommonOf<A, B>, A, B> mul_hi(const A& a, const B& b) {
  using T = detail::CommonOf<A, B>;
  return detail::record<T, T>(detail::Builtin::mul_hi, a, b);
}

/// Rotates the bits of `a` to the left. A negative count rotates to the right.
template <detail::IntegerOperand A, detail::IntegerOperand B>
detail::Result<detail::ElementOf<A>, A, B> rotate(const A& a, const B& count) {
  using T = detail::ElementOf<A>;
  return detail::record<T, T>(detail::Builtin::rotate, a, count);
}

}  // namespace kiln
