// Arithmetic on Vec<T, N>, plain or traced: each lane follows the rules of a scalar.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/math.hpp>

namespace kiln {
namespace detail {

template <class X>
concept VecOperand = OperandOf<X, Family::vec>;

/// Vectors and scalars, with at least one vector. A scalar stands for every lane.
template <class... X>
concept LaneOperands = ((VecOperand<X> || ScalarOperand<X>)&&...) && (VecOperand<X> || ...);

template <class X>
inline constexpr std::size_t lanes_of = VecOperand<X> ? leaf_count<ElementOf<X>> : 0;

template <std::size_t I, class X>
constexpr const auto& lane(const X& x) {
  if constexpr (VecOperand<X>) {
    return member<I>(x);
  } else {
    return x;
  }
}

/// The vector of `f` applied to each lane.
template <class F, class... X>
decltype(auto) lanewise(const F& f, const X&... x) {
  constexpr std::size_t n = std::max({lanes_of<X>...});
  static_assert(((lanes_of<X> == 0 || lanes_of<X> == n) && ...),
                "These vectors have different numbers of lanes.");
  const auto at = [&](auto i) { return f(lane<i()>(x)...); };
  using T = Vec<ElementOf<decltype(at(Position<0>{}))>, n>;
  return with_members<T>([&](auto... i) -> Result<T, X...> { return make<T>(at(i)...); });
}

}  // namespace detail

#define KILN_DETAIL_X(symbol)                                                               \
  template <class A, class B>                                                               \
  requires detail::LaneOperands<A, B>                                                       \
  decltype(auto) operator symbol(const A& a, const B& b) {                                  \
    return detail::lanewise([](const auto& x, const auto& y) { return x symbol y; }, a, b); \
  }
KILN_DETAIL_X(+)
KILN_DETAIL_X(-)
KILN_DETAIL_X(*)
KILN_DETAIL_X(/)
KILN_DETAIL_X(%)
KILN_DETAIL_X(&)
KILN_DETAIL_X(|)
KILN_DETAIL_X(^)
KILN_DETAIL_X(<<)
KILN_DETAIL_X(>>)
#undef KILN_DETAIL_X

template <detail::VecOperand A>
decltype(auto) operator-(const A& a) {
  return detail::lanewise([](const auto& x) { return -x; }, a);
}

template <detail::VecOperand A>
decltype(auto) operator~(const A& a) {
  return detail::lanewise([](const auto& x) { return ~x; }, a);
}

#define KILN_DETAIL_X(name)                                                           \
  template <class... X>                                                               \
  requires detail::LaneOperands<X...>                                                 \
  decltype(auto) name(const X&... x) {                                                \
    return detail::lanewise([](const auto&... v) { return kiln::name(v...); }, x...); \
  }
KILN_DETAIL_UNARY_MATH(KILN_DETAIL_X)
KILN_DETAIL_BINARY_MATH(KILN_DETAIL_X)
KILN_DETAIL_X(abs)
KILN_DETAIL_X(min)
KILN_DETAIL_X(max)
KILN_DETAIL_X(clamp)
KILN_DETAIL_X(fma)
KILN_DETAIL_X(rsqrt)
KILN_DETAIL_X(lerp)
KILN_DETAIL_X(popcount)
KILN_DETAIL_X(clz)
KILN_DETAIL_X(mul_hi)
KILN_DETAIL_X(rotate)
#undef KILN_DETAIL_X

/// The sum of the lanes' products, from left to right.
template <detail::VecOperand A, detail::VecOperand B>
decltype(auto) dot(const A& a, const B& b) {
  const auto products = a * b;
  return detail::with_members<detail::ElementOf<A>>(
      [&](auto... i) -> decltype(auto) { return (... + detail::member<i()>(products)); });
}

/// The Euclidean length.
template <detail::VecOperand A>
decltype(auto) length(const A& a) {
  return kiln::sqrt(kiln::dot(a, a));
}

/// The length of `a - b`.
template <detail::VecOperand A, detail::VecOperand B>
decltype(auto) distance(const A& a, const B& b) {
  return kiln::length(a - b);
}

/// `a` scaled to length 1.
template <detail::VecOperand A>
decltype(auto) normalize(const A& a) {
  return a / kiln::length(a);
}

/// The cross product of two vectors of three lanes.
template <detail::VecOperand A, detail::VecOperand B>
decltype(auto) cross(const A& a, const B& b) {
  static_assert(detail::lanes_of<A> == 3 && detail::lanes_of<B> == 3,
                "kiln::cross takes vectors of three lanes.");
  return make<detail::ElementOf<decltype(a * b)>>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z,
                                                  a.x * b.y - a.y * b.x);
}

}  // namespace kiln
