// Making compound values and taking them apart, whether they are plain or traced.
#pragma once

#include <compare>
#include <cstddef>
#include <tuple>
#include <utility>

#include <kiln/dsl/convert.hpp>
#include <kiln/dsl/operators.hpp>

namespace kiln {

/// The `I`-th member of a tuple, pair, array, vector or struct.
template <std::size_t I, class X>
requires(detail::HasMembers<detail::ElementOf<X>> &&
         (detail::Traced<X> || detail::Record<std::remove_cvref_t<X>> ||
          detail::OperandOf<X, detail::Family::vec>)) decltype(auto) get(X&& x) {
  if constexpr (std::is_lvalue_reference_v<X>) {
    return detail::member<I>(x);
  } else {
    return std::move(detail::member<I>(x));
  }
}

/// The member that `pointer` names. It also serves structs that only Hana knows, whose traced form
/// has no named members.
template <detail::Operand X, class M>
detail::Result<detail::ElementOf<M>, X> field(const X& x, M detail::ElementOf<X>::*pointer) {
  using T = detail::ElementOf<X>;
  const T object{};
  const std::size_t first = detail::leaf_at(detail::type_of<T>(), &object, &(object.*pointer));
  return detail::from_terms<detail::Result<detail::ElementOf<M>, X>>(&detail::terms<T>(x)[first]);
}

/// A `T` of the given members, in order, each converted to its member's type.
template <detail::CompoundElement T, detail::Operand... X>
detail::Result<T, X...> make(const X&... members) {
  static_assert(sizeof...(X) == detail::Layout<T>::count,
                "kiln::make<T> takes one argument for each member of T.");
  return detail::with_members<T>([&](auto... i) -> detail::Result<T, X...> {
    if constexpr ((detail::HoldsTraced<X> || ...)) {
      return detail::from_terms<detail::Result<T, X...>>(
          detail::terms_of_members<T>(members...).data());
    } else {
      T object{};
      (detail::assign_plain(detail::member<i()>(object), members), ...);
      return object;
    }
  });
}

/// A tuple of `members`, traced if any of them is.
template <detail::Operand... X>
detail::Result<std::tuple<detail::ElementOf<X>...>, X...> make_tuple(const X&... members) {
  return make<std::tuple<detail::ElementOf<X>...>>(members...);
}

/// A pair, traced if either member is.
template <detail::Operand A, detail::Operand B>
detail::Result<std::pair<detail::ElementOf<A>, detail::ElementOf<B>>, A, B> make_pair(const A& a,
                                                                                      const B& b) {
  return make<std::pair<detail::ElementOf<A>, detail::ElementOf<B>>>(a, b);
}

namespace detail {

template <class X, class I>
decltype(auto) subscript(X&& x, const I& i) {
  using T = ElementOf<X>;
  if constexpr (Traced<I>) {
    using M = MemberType<T, 0>;
    auto all = terms<T>(x);
    select_member(all, leaf_count<M>, term(i));
    return from_terms<const Result<M, X, I>>(all.data());
  } else {
    if (static_cast<std::size_t>(i) >= Layout<T>::count) {
      refuse("The index of a vector's lane or of an array member is out of range.");
    }
    auto& chosen = *with_members<T>([&](auto... k) { return std::array{&member<k()>(x)...}; })[i];
    if constexpr (std::is_lvalue_reference_v<X>) {
      return chosen;
    } else {
      return static_cast<std::remove_reference_t<decltype(chosen)>&&>(chosen);
    }
  }
}

/// A class template whose own `==` works on traced values too.
template <class T>
concept ComparesItself = Rebindable<T> && requires(const T& x) {
  x == x;
};

/// Compound values that compare scalar by scalar, at least one of them beyond the standard's reach.
template <class A, class B>
concept ComparableCompounds = CompoundElement<ElementOf<A>> && CompoundElement<ElementOf<B>> &&
    ConvertsTo<B, ElementOf<A>> &&
    (Traced<A> || Traced<B> || OperandOf<A, Family::vec>)&&!ComparesItself<ElementOf<A>>;

template <class A, class B>
concept OrderedCompounds =
    ComparableCompounds<A, B> && !OperandOf<A, Family::complex> && !OperandOf<A, Family::vec> &&
    !OperandOf<A, Family::record> && !OperandOf<A, Family::foreign>;

template <class A, class B>
Result<bool, A, B> compare_compounds(Op op, const A& a, const B& b) {
  if constexpr (Traced<A> || Traced<B>) {
    return from_term<Result<bool, A, B>>(
        compare_leaves(op, terms<ElementOf<A>>(a), terms<ElementOf<B>>(b)));
  } else {
    const bool equal =
        with_members<A>([&](auto... i) { return ((member<i()>(a) == member<i()>(b)) && ...); });
    return equal == (op == Op::equal);
  }
}

}  // namespace detail

// Compound values are equal when all their scalars are. Tuples, pairs and arrays are ordered
// lexicographically.
#define KILN_DETAIL_X(symbol, op, Concept)                  \
  template <class A, class B>                               \
  requires detail::Concept<A, B> detail::Result<bool, A, B> \
  operator symbol(const A& a, const B& b) {                 \
    return detail::compare_compounds(detail::Op::op, a, b); \
  }
KILN_DETAIL_X(==, equal, ComparableCompounds)
KILN_DETAIL_X(!=, not_equal, ComparableCompounds)
KILN_DETAIL_X(<, less, OrderedCompounds)
KILN_DETAIL_X(<=, less_equal, OrderedCompounds)
KILN_DETAIL_X(>, greater, OrderedCompounds)
KILN_DETAIL_X(>=, greater_equal, OrderedCompounds)
#undef KILN_DETAIL_X

}  // namespace kiln

// Structured bindings.
template <kiln::detail::CompoundElement T, kiln::detail::Role R>
struct std::tuple_size<kiln::Value<T, R>> : kiln::detail::Position<kiln::detail::Layout<T>::count> {
};

template <std::size_t I, kiln::detail::CompoundElement T, kiln::detail::Role R>
struct std::tuple_element<I, kiln::Value<T, R>>
    : std::remove_reference<decltype(kiln::detail::member<I>(std::declval<kiln::Value<T, R>&>()))> {
};

template <kiln::detail::CompoundElement T>
struct std::tuple_size<kiln::Var<T>> : kiln::detail::Position<kiln::detail::Layout<T>::count> {};

template <std::size_t I, kiln::detail::CompoundElement T>
struct std::tuple_element<I, kiln::Var<T>>
    : std::tuple_element<I, kiln::Value<T, kiln::detail::Role::variable>> {};
