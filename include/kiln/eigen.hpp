// Eigen's matrices, arrays and quaternions of fixed sizes, as elements and in lambdas. Include this
// before their first use with Kiln. A lambda sees an `Eigen::Vector3f` as a vector of
// `Value<float>`.
#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>

#include <concepts>
#include <cstddef>

#include <kiln/dsl/function.hpp>

/// \cond
namespace kiln::detail {

template <int Rows, int Columns>
concept FixedSize = Rows >
0 && Columns > 0;

/// Column by column, whatever the order in memory.
template <int Rows, int Columns>
struct DenseLayout {
  static constexpr Family family = Family::foreign;
  static constexpr std::size_t count = std::size_t{Rows} * Columns;
  static constexpr int rows = Rows;

  template <std::size_t I>
  static auto& get(auto& object) {
    return object.coeffRef(I % Rows, I / Rows);
  }
};

#define KILN_DETAIL_X(Dense)                                                \
  template <class S, int Rows, int Columns, int Options>                    \
  requires FixedSize<Rows, Columns>                                         \
  struct Layout<Eigen::Dense<S, Rows, Columns, Options, Rows, Columns>>     \
      : DenseLayout<Rows, Columns> {};                                      \
  template <class S, int Rows, int Columns, int Options>                    \
  requires FixedSize<Rows, Columns>                                         \
  struct Instance<Eigen::Dense<S, Rows, Columns, Options, Rows, Columns>> { \
    template <template <class> class F>                                     \
    using With = Eigen::Dense<F<S>, Rows, Columns, Options, Rows, Columns>; \
  };
KILN_DETAIL_X(Matrix)
KILN_DETAIL_X(Array)
#undef KILN_DETAIL_X

/// In the order of the constructor: w, x, y, z.
template <class S, int Options>
struct Layout<Eigen::Quaternion<S, Options>> {
  static constexpr Family family = Family::foreign;
  static constexpr std::size_t count = 4;
  static constexpr int rows = 0;

  template <std::size_t I>
  static auto& get(auto& object) {
    return object.coeffs().coeffRef((I + 3) % 4);
  }
};

template <class S, int Options>
struct Instance<Eigen::Quaternion<S, Options>> {
  template <template <class> class F>
  using With = Eigen::Quaternion<F<S>, Options>;
};

template <class X>
requires(!Rebindable<X> && std::derived_from<X, Eigen::DenseBase<X>> &&
         FixedSize<X::RowsAtCompileTime, X::ColsAtCompileTime>) struct Evaluation<X> {
  static typename X::PlainObject of(const X& x) { return x; }
};

template <class T>
struct EigenTraits : Eigen::NumTraits<T> {
  using Real = Value<T>;
  using NonInteger = Value<typename Eigen::NumTraits<T>::NonInteger>;
  using Nested = Value<T>;
  using Literal = T;
  enum { RequireInitialization = 1 };

#define KILN_DETAIL_X(name) \
  static Value<T> name() { return constant(Eigen::NumTraits<T>::name()); }
  KILN_DETAIL_X(epsilon)
  KILN_DETAIL_X(dummy_precision)
  KILN_DETAIL_X(highest)
  KILN_DETAIL_X(lowest)
  KILN_DETAIL_X(infinity)
  KILN_DETAIL_X(quiet_NaN)
#undef KILN_DETAIL_X
};

/// Scalars of one element type in different forms, such as plain and traced.
template <class A, class B>
concept MixedScalars = (Traced<A> || Traced<B>)&&!std::same_as<A, B> &&
                       ScalarOperand<A> && std::same_as<ElementOf<A>, ElementOf<B>>;

template <class X>
concept QuaternionOperand = OperandOf<X, Family::foreign> && Layout<ElementOf<X>>::rows == 0;

template <class X>
concept HasTracedScalars = Traced<typename X::Scalar>;

}  // namespace kiln::detail

template <kiln::detail::ScalarElement T, kiln::detail::Role R>
struct Eigen::NumTraits<kiln::Value<T, R>> : kiln::detail::EigenTraits<T> {};
template <kiln::detail::ScalarElement T>
struct Eigen::NumTraits<kiln::Var<T>> : kiln::detail::EigenTraits<T> {};

template <class A, class B, class Operation>
requires kiln::detail::MixedScalars<A, B>
struct Eigen::ScalarBinaryOpTraits<A, B, Operation> {
  using ReturnType = kiln::Value<kiln::detail::ElementOf<A>>;
};

// Eigen converts with static_cast, which a traced value refuses.
template <kiln::detail::ScalarElement From, kiln::detail::ScalarElement To>
struct Eigen::internal::cast_impl<kiln::Value<From>, kiln::Value<To>> {
  static kiln::Value<To> run(const kiln::Value<From>& x) { return kiln::cast<To>(x); }
};
/// \endcond

namespace kiln {

/// A product or a rotation with one plain and one traced operand, which Eigen itself does not mix.
template <detail::QuaternionOperand A, detail::OperandOf<detail::Family::foreign> B>
requires(detail::HasTracedScalars<A> != detail::HasTracedScalars<B>) auto operator*(const A& a,
                                                                                    const B& b) {
  const detail::Native<detail::ElementOf<A>> left = Value<detail::ElementOf<A>>(a);
  const detail::Native<detail::ElementOf<B>> right = Value<detail::ElementOf<B>>(b);
  return left * right;
}

}  // namespace kiln
