// C++'s operators on traced scalars. `&&` and `||` are left to the language, as native branches.
#pragma once

#include <utility>

#include <kiln/dsl/value.hpp>

namespace kiln {
namespace detail {

template <class A, class B>
concept TracedScalars = ScalarOperand<A> && ScalarOperand<B> &&(Traced<A> || Traced<B>);

template <class A, class B>
using ArithmeticOf = Arithmetic<ElementOf<A>, ElementOf<B>>;
template <class A, class B = A>
using PromotedOf = Promoted<ElementOf<A>>;

/// Applies `op` in the type `In`, giving an `Out`.
template <class Out, class In, class Operation, class... X>
Result<Out, X...> record(Operation op, X&&... x) {
  return from_term<Result<Out, X...>>(operate(op, kind_of<In>, {term(std::forward<X>(x))...}));
}

/// `a && b` and `a || b` without a branch.
template <ScalarOperand A, ScalarOperand B>
Result<bool, A, B> both(const A& a, const B& b) {
  return record<bool, bool>(Op::bit_and, a, b);
}
template <ScalarOperand A, ScalarOperand B>
Result<bool, A, B> either(const A& a, const B& b) {
  return record<bool, bool>(Op::bit_or, a, b);
}

template <class A, class B>
constexpr void check_compound_assignment() {
  static_assert(Traced<A> || !Strict<B>,
                "A plain C++ variable cannot take a traced value. Declare it as auto or "
                "kiln::Value<T>, or as kiln::Var<T> if a loop or when body changes it.");
}

/// The left side of `+=` and its kin. A `Value<bool>` on the right converts by itself.
template <class A, class B>
concept Updatable =
    Operand<A> && Operand<B> && !Rebindable<ElementOf<A>> &&
    (Traced<A> || OperandOf<A, Family::vec> || (Traced<B> && !std::same_as<ElementOf<B>, bool>));

/// Numbers of which one at least is traced, and one an unscoped enum.
template <class A, class B>
concept NumbersWithEnum = (Traced<A> ||
                           Traced<B>)&&(EnumOperand<A> ||
                                        EnumOperand<B>)&&NumberOperand<A>&& NumberOperand<B>;

template <class A, class B>
concept ComparableEnums = NumbersWithEnum<A, B> ||
    ((Traced<A> || Traced<B>)&&EnumOperand<A>&& std::same_as<ElementOf<A>, ElementOf<B>>);

/// The number that `x` stands for in an operation.
template <LeafOperand X>
decltype(auto) number_of(const X& x) {
  using E = ElementOf<X>;
  if constexpr (EnumElement<E>) {
    using N = std::conditional_t<UnscopedEnum<E>, AsNumber<E>, std::underlying_type_t<E>>;
    if constexpr (Traced<X>) {
      return from_term<Result<N, X>>(term(x));
    } else {
      return static_cast<N>(x);
    }
  } else {
    return x;
  }
}

template <class A, class X>
decltype(auto) update(A&& a, const X& result) {
  if constexpr (Traced<A>) {
    return std::forward<A>(a) = result;
  } else {
    return a = from_terms<ElementOf<A>>(terms<ElementOf<A>>(result).data());
  }
}

}  // namespace detail

#define KILN_DETAIL_X(symbol, op, Type, integers_only)                                   \
  template <class A, class B>                                                            \
  requires detail::TracedScalars<A, B> detail::Result<detail::Type<A, B>, A, B>          \
  operator symbol(const A& a, const B& b) {                                              \
    static_assert(!(integers_only) || std::integral<detail::ArithmeticOf<A, B>>,         \
                  "The operator " #symbol                                                \
                  " takes integers. For floats, see kiln::fmod and "                     \
                  "kiln::bit_cast.");                                                    \
    return detail::record<detail::Type<A, B>, detail::Type<A, B>>(detail::Op::op, a, b); \
  }                                                                                      \
  template <class A, class B>                                                            \
  requires detail::Updatable<A, B>                                                       \
  decltype(auto) operator symbol##=(A&& a, const B& b) {                                 \
    detail::check_compound_assignment<A, B>();                                           \
    return detail::update(std::forward<A>(a), a symbol b);                               \
  }
KILN_DETAIL_X(+, add, ArithmeticOf, false)
KILN_DETAIL_X(-, subtract, ArithmeticOf, false)
KILN_DETAIL_X(*, multiply, ArithmeticOf, false)
KILN_DETAIL_X(/, divide, ArithmeticOf, false)
KILN_DETAIL_X(%, remainder, ArithmeticOf, true)
KILN_DETAIL_X(&, bit_and, ArithmeticOf, true)
KILN_DETAIL_X(|, bit_or, ArithmeticOf, true)
KILN_DETAIL_X(^, bit_xor, ArithmeticOf, true)
KILN_DETAIL_X(<<, shift_left, PromotedOf, true)
KILN_DETAIL_X(>>, shift_right, PromotedOf, true)
#undef KILN_DETAIL_X

// Comparisons see whether a host operand is a temporary, which helps to recognise a repeated one.
#define KILN_DETAIL_X(symbol, op)                                                               \
  template <class A, class B>                                                                   \
  requires detail::TracedScalars<A, B> detail::Result<bool, A, B>                               \
  operator symbol(A&& a, B&& b) {                                                               \
    return detail::record<bool, detail::ArithmeticOf<A, B>>(detail::Op::op, std::forward<A>(a), \
                                                            std::forward<B>(b));                \
  }
KILN_DETAIL_X(==, equal)
KILN_DETAIL_X(!=, not_equal)
KILN_DETAIL_X(<, less)
KILN_DETAIL_X(<=, less_equal)
KILN_DETAIL_X(>, greater)
KILN_DETAIL_X(>=, greater_equal)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(symbol, Concept)                       \
  template <class A, class B>                                \
  requires detail::Concept<A, B>                             \
  decltype(auto) operator symbol(const A& a, const B& b) {   \
    return detail::number_of(a) symbol detail::number_of(b); \
  }
KILN_DETAIL_X(+, NumbersWithEnum)
KILN_DETAIL_X(-, NumbersWithEnum)
KILN_DETAIL_X(*, NumbersWithEnum)
KILN_DETAIL_X(/, NumbersWithEnum)
KILN_DETAIL_X(%, NumbersWithEnum)
KILN_DETAIL_X(&, NumbersWithEnum)
KILN_DETAIL_X(|, NumbersWithEnum)
KILN_DETAIL_X(^, NumbersWithEnum)
KILN_DETAIL_X(<<, NumbersWithEnum)
KILN_DETAIL_X(>>, NumbersWithEnum)
KILN_DETAIL_X(==, ComparableEnums)
KILN_DETAIL_X(!=, ComparableEnums)
KILN_DETAIL_X(<, ComparableEnums)
KILN_DETAIL_X(<=, ComparableEnums)
KILN_DETAIL_X(>, ComparableEnums)
KILN_DETAIL_X(>=, ComparableEnums)
#undef KILN_DETAIL_X

#define KILN_DETAIL_X(symbol)                  \
  template <detail::NumbersWithEnum<int> A>    \
  decltype(auto) operator symbol(const A& a) { \
    return symbol detail::number_of(a);        \
  }
KILN_DETAIL_X(+)
KILN_DETAIL_X(-)
KILN_DETAIL_X(~)
KILN_DETAIL_X(!)
#undef KILN_DETAIL_X

template <detail::TracedScalars<int> A>
detail::Result<detail::PromotedOf<A>, A> operator+(const A& a) {
  return detail::from_term<detail::Result<detail::PromotedOf<A>, A>>(detail::term(a));
}

template <detail::TracedScalars<int> A>
detail::Result<detail::PromotedOf<A>, A> operator-(const A& a) {
  return detail::record<detail::PromotedOf<A>, detail::PromotedOf<A>>(detail::Op::negate, a);
}

template <detail::TracedScalars<int> A>
detail::Result<detail::PromotedOf<A>, A> operator~(const A& a) {
  static_assert(detail::IntegerOperand<A>, "The operator ~ takes an integer.");
  return detail::record<detail::PromotedOf<A>, detail::PromotedOf<A>>(detail::Op::complement, a);
}

template <detail::TracedScalars<int> A>
detail::Result<bool, A> operator!(const A& a) {
  return detail::record<bool, bool>(detail::Op::complement, a);
}

#define KILN_DETAIL_X(symbol, op)                                           \
  template <detail::TracedScalars<int> A>                                   \
  decltype(auto) operator symbol(A&& a) {                                   \
    return std::forward<A>(a) op detail::from_term<detail::Hybrid<int>>(    \
        {.bits = 1, .kind = detail::Kind::i32, .baked = true});             \
  }                                                                         \
  template <detail::TracedScalars<int> A>                                   \
  detail::Result<detail::ElementOf<A>, A> operator symbol(A&& a, int) {     \
    const detail::Term old = detail::terms<detail::ElementOf<A>>(a)[0];     \
    symbol std::forward<A>(a);                                              \
    return detail::from_term<detail::Result<detail::ElementOf<A>, A>>(old); \
  }
KILN_DETAIL_X(++, +=)
KILN_DETAIL_X(--, -=)
#undef KILN_DETAIL_X

}  // namespace kiln
