// Conversions, constants and selection, on plain and traced values alike.
#pragma once

#include <bit>
#include <concepts>

#include <kiln/dsl/value.hpp>

namespace kiln {
namespace detail {

template <class To, class From>
constexpr void assign_plain(To& to, const From& from) {
  if constexpr (LeafElement<To>) {
    to = static_cast<To>(from);
  } else if constexpr (RealPartOf<From, To>) {
    to = static_cast<typename To::value_type>(from);
  } else {
    with_members<To>([&](auto... i) { (assign_plain(member<i()>(to), member<i()>(from)), ...); });
  }
}

template <class A, class B>
struct CommonTag {};
template <ScalarElement A, ScalarElement B>
struct CommonTag<A, B> : Tag<Common<A, B>> {};
template <Element A>
requires(!ScalarElement<A>) struct CommonTag<A, A> : Tag<A> {
};

/// The element type of `c ? a : b`.
template <class A, class B>
using CommonOf = typename CommonTag<ElementOf<A>, ElementOf<B>>::type;

}  // namespace detail

/// `static_cast<T>(x)`. Vectors, tuples and the like convert member by member.
template <Element T, detail::ConvertsTo<T> X>
detail::Result<T, X> cast(const X& x) {
  if constexpr (detail::HoldsTraced<X>) {
    return detail::from_terms<detail::Result<T, X>>(detail::terms<T>(x).data());
  } else {
    T result{};
    detail::assign_plain(result, x);
    return result;
  }
}

/// `static_cast<T>(x)` to or from an enum.
template <detail::LeafElement T, detail::LeafOperand X>
requires(!detail::ConvertsTo<X, T>) detail::Result<T, X> cast(const X& x) {
  if constexpr (detail::Traced<X>) {
    return detail::from_term<detail::Result<T, X>>(
        detail::convert(detail::term(x), detail::kind_of<T>));
  } else {
    return static_cast<T>(x);
  }
}

/// A vector with each lane converted to `T`.
template <detail::ScalarElement T, detail::OperandOf<detail::Family::vec> X>
decltype(auto) cast(const X& x) {
  return kiln::cast<Vec<T, detail::leaf_count<detail::ElementOf<X>>>>(x);
}

/// Converts to integers, giving the nearest limit when out of range, and 0 for NaN.
template <Element T, detail::ConvertsTo<T> X>
detail::Result<T, X> saturate_cast(const X& x) {
  const detail::Type& type = detail::type_of<T>();
  detail::Terms<T> all;
  std::size_t k = 0;
  detail::for_each_leaf(x, [&](const auto& leaf) {
    all[k] = detail::reinterpret(detail::Op::saturate, detail::term(leaf), type.leaves[k].kind);
    ++k;
  });
  return detail::from_terms<detail::Result<T, X>>(all.data());
}

/// The bits of `x` as a `T` of the same size.
template <detail::ScalarElement T, detail::ScalarOperand X>
detail::Result<T, X> bit_cast(const X& x) {
  static_assert(sizeof(T) == sizeof(detail::ElementOf<X>),
                "kiln::bit_cast needs two types of the same size.");
  static_assert(!std::same_as<T, bool>, "Not every byte is a bool. Write x != 0.");
  return detail::from_term<detail::Result<T, X>>(
      detail::reinterpret(detail::Op::bit_cast, detail::term(x), detail::kind_of<T>));
}

/// Bakes `value` into the kernel, bit for bit. Each distinct value is a program of its own.
template <Element T>
const detail::Hybrid<T> constant(const T& value) {
  detail::Terms<T> all;
  detail::read_leaves(all, detail::type_of<T>(), &value);
  for (detail::Term& leaf : all) leaf.baked = true;
  return detail::from_terms<detail::Hybrid<T>>(all.data());
}

/// `condition ? a : b` in their common type, with both sides computed and no branch.
template <detail::ScalarOperand C, detail::Operand A, detail::Operand B>
detail::Result<detail::CommonOf<A, B>, C, A, B> select(const C& condition, const A& a, const B& b) {
  using T = detail::CommonOf<A, B>;
  if constexpr (detail::Traced<C> || detail::HoldsTraced<A> || detail::HoldsTraced<B>) {
    const detail::Term which = detail::convert(detail::term(condition), detail::Kind::boolean);
    auto chosen = detail::terms<T>(a);
    const auto other = detail::terms<T>(b);
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      chosen[k] = detail::operate(detail::Op::select, chosen[k].kind, {which, chosen[k], other[k]});
    }
    return detail::from_terms<detail::Result<T, C, A, B>>(chosen.data());
  } else {
    return condition ? kiln::cast<T>(a) : kiln::cast<T>(b);
  }
}

/// The plain value of whatever a lambda returned when it ran on the host.
template <detail::Operand X>
detail::ElementOf<X> host_value(const X& x) {
  using T = detail::ElementOf<X>;
  return detail::from_terms<T>(detail::terms<T>(x).data());
}

}  // namespace kiln
