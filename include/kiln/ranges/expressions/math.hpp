// Kiln's functions applied to whole device ranges, as expressions.
#pragma once

#include <utility>

#include <kiln/dsl/complex.hpp>
#include <kiln/dsl/vec.hpp>
#include <kiln/ranges/expressions/operators.hpp>

namespace kiln {

#define KILN_DETAIL_X(name)                                                       \
  template <class... X>                                                           \
  requires detail::ExpressionOperands<X...>                                       \
  auto name(X&&... x) {                                                           \
    return detail::elementwise([](const auto&... v) { return kiln::name(v...); }, \
                               std::forward<X>(x)...);                            \
  }
// clang-format off
KILN_DETAIL_UNARY_MATH(KILN_DETAIL_X) KILN_DETAIL_BINARY_MATH(KILN_DETAIL_X)
KILN_DETAIL_MATH_TESTS(KILN_DETAIL_X)
KILN_DETAIL_X(abs) KILN_DETAIL_X(min) KILN_DETAIL_X(max) KILN_DETAIL_X(clamp) KILN_DETAIL_X(select)
KILN_DETAIL_X(fma) KILN_DETAIL_X(rsqrt) KILN_DETAIL_X(ldexp) KILN_DETAIL_X(scalbn)
KILN_DETAIL_X(ilogb) KILN_DETAIL_X(lerp) KILN_DETAIL_X(nearbyint) KILN_DETAIL_X(lround)
KILN_DETAIL_X(llround) KILN_DETAIL_X(lrint) KILN_DETAIL_X(llrint) KILN_DETAIL_X(popcount)
KILN_DETAIL_X(clz) KILN_DETAIL_X(ctz) KILN_DETAIL_X(mul_hi) KILN_DETAIL_X(dot) KILN_DETAIL_X(cross)
KILN_DETAIL_X(length) KILN_DETAIL_X(distance) KILN_DETAIL_X(normalize) KILN_DETAIL_X(real)
KILN_DETAIL_X(imag) KILN_DETAIL_X(conj) KILN_DETAIL_X(norm) KILN_DETAIL_X(arg) KILN_DETAIL_X(polar)
// clang-format on
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(name)                                                    \
  template <Element T, detail::ExpressionOperands R>                           \
  auto name(R&& range) {                                                       \
    return detail::elementwise([](const auto& v) { return kiln::name<T>(v); }, \
                               std::forward<R>(range));                        \
  }
    // clang-format off
KILN_DETAIL_X(cast) KILN_DETAIL_X(saturate_cast) KILN_DETAIL_X(bit_cast)
// clang-format on
#undef KILN_DETAIL_X

}  // namespace kiln
