// std::numeric_limits of traced values and vectors, which would otherwise all be zero.
#pragma once

#include <cstddef>
#include <limits>

#include <kiln/core/vec.hpp>
#include <kiln/dsl/convert.hpp>

namespace kiln::detail {

/// The limits of `T`, each made an `X` by `From::make`.
template <class X, class T, class From>
struct LimitsAs : std::numeric_limits<T> {
#define KILN_DETAIL_X(name) \
  static constexpr X name() { return From::template make<X>(std::numeric_limits<T>::name()); }
  KILN_DETAIL_X(min)
  KILN_DETAIL_X(max)
  KILN_DETAIL_X(lowest)
  KILN_DETAIL_X(epsilon)
  KILN_DETAIL_X(round_error)
  KILN_DETAIL_X(infinity)
  KILN_DETAIL_X(quiet_NaN)
  KILN_DETAIL_X(signaling_NaN)
  KILN_DETAIL_X(denorm_min)
#undef KILN_DETAIL_X
};

struct AsLiteral {
  template <class X, class T>
  static X make(const T& value) {
    return from_terms<X>(terms<T>(constant(value)).data());
  }
};

struct InEachLane {
  template <class X, class T>
  static constexpr X make(const T& value) {
    X lanes{};
    for (std::size_t k = 0; k < sizeof(X) / sizeof(T); ++k) lanes[k] = value;
    return lanes;
  }
};

}  // namespace kiln::detail

template <class T, kiln::detail::Role R>
struct std::numeric_limits<kiln::Value<T, R>>
    : kiln::detail::LimitsAs<kiln::Value<T, R>, T, kiln::detail::AsLiteral> {};

template <class T>
struct std::numeric_limits<kiln::Var<T>>
    : kiln::detail::LimitsAs<kiln::Var<T>, T, kiln::detail::AsLiteral> {};

template <class T, std::size_t N>
struct std::numeric_limits<kiln::Vec<T, N>>
    : kiln::detail::LimitsAs<kiln::Vec<T, N>, T, kiln::detail::InEachLane> {};
