// Class templates in lambdas. Their operators take one type of scalar, so where operands are plain,
// or traced in different forms, those below first make them all alike.
#pragma once

#include <concepts>
#include <type_traits>

#include <kiln/core/template_struct.hpp>
#include <kiln/dsl/convert.hpp>

namespace kiln {
namespace detail {

template <class X>
concept ClassOperand = Operand<X> && TemplateStruct<ElementOf<X>>;

template <class T>
struct FirstLeafTag : Tag<T> {};
template <HasMembers T>
struct FirstLeafTag<T> : FirstLeafTag<MemberType<T, 0>> {};

/// What `X` is passed as, beside an operand `Other`. A scalar of another type than the class's is
/// left to the operator.
template <class X, class Other>
struct LiftedTag : Tag<X> {};
template <ClassOperand X, class Other>
struct LiftedTag<X, Other> : Tag<Native<ElementOf<X>>> {};
template <ScalarOperand X, ClassOperand Other>
requires std::same_as < ElementOf<X>,
typename FirstLeafTag<ElementOf<Other>>::type > struct LiftedTag<X, Other>
    : Tag<Value<ElementOf<X>>> {};

template <class X, class Other>
using Lifted = typename LiftedTag<X, Other>::type;

template <class Other, class X>
Lifted<X, Other> lifted(const X& x) {
  if constexpr (std::same_as<Lifted<X, Other>, X>) {
    return x;
  } else {
    return Value<ElementOf<X>>(x);
  }
}

template <class A, class B>
concept Unlike = (HoldsTraced<A> || HoldsTraced<B>)&&(ClassOperand<A> || ClassOperand<B>)&&!(
    std::same_as<Lifted<A, B>, A> && std::same_as<Lifted<B, A>, B>);

}  // namespace detail

/// `U`, traced if `T` is. It is for the members of a `KILN_TEMPLATE_STRUCT` whose type is no
/// argument of the template, as in `kiln::Like<T, int> material;`.
template <class T, class U>
using Like = std::conditional_t<detail::HoldsTraced<T>, detail::AsTracedArgument<U>, U>;

#define KILN_DETAIL_X(symbol)                                                                 \
  template <class A, class B>                                                                 \
  requires detail::Unlike<A, B> && requires(detail::Lifted<A, B> a, detail::Lifted<B, A> b) { \
    a symbol b;                                                                               \
  }                                                                                           \
  auto operator symbol(const A& a, const B& b) {                                              \
    return detail::lifted<B>(a) symbol detail::lifted<A>(b);                                  \
  }
KILN_DETAIL_X(+)
KILN_DETAIL_X(-)
KILN_DETAIL_X(*)
KILN_DETAIL_X(/)
KILN_DETAIL_X(%)
KILN_DETAIL_X(==)
KILN_DETAIL_X(!=)
KILN_DETAIL_X(<)
KILN_DETAIL_X(<=)
KILN_DETAIL_X(>)
KILN_DETAIL_X(>=)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(symbol)                                          \
  template <detail::ClassOperand A, class B>                           \
  requires detail::HoldsTraced<A> && detail::Unlike<A, B> &&           \
      requires(detail::Lifted<A, B> a, detail::Lifted<B, A> b) {       \
    a symbol b;                                                        \
  }                                                                    \
  A& operator symbol(A& a, const B& b) {                               \
    static_cast<detail::Lifted<A, B>&>(a) symbol detail::lifted<A>(b); \
    return a;                                                          \
  }
KILN_DETAIL_X(+=)
KILN_DETAIL_X(-=)
KILN_DETAIL_X(*=)
KILN_DETAIL_X(/=)
#undef KILN_DETAIL_X

}  // namespace kiln
