// Atomic updates of an element of a buffer or local array. Each returns the old value, and orders
// no other access. A vector is updated lane by lane.
#pragma once

#include <concepts>
#include <type_traits>

#include <kiln/dsl/reference.hpp>
#include <kiln/dsl/vec.hpp>

namespace kiln {
namespace detail {

/// As `atomic`, in a trace or on the host. A `named` cell must be the element, not a copy of it.
Term update_element_atomically(Atomic op, const Cell& element, bool named, const Term& value,
                               const Term& expected);

template <Atomic Operation, class E, class X, class Y = X>
Result<ElementOf<E>, E, X, Y> update_atomically(const std::remove_reference_t<E>& element,
                                                const X& value, const Y& expected) {
  using T = ElementOf<E>;
  static_assert(sizeof(T) >= 4, "An atomic operation needs an element of 4 or 8 bytes.");
  static_assert(std::integral<T> || Operation < Atomic::bit_and || Operation > Atomic::bit_xor,
                "The bitwise atomic operations take integers.");
  constexpr bool in_memory = [] {
    if constexpr (Traced<E>) {
      return !std::is_const_v<std::remove_reference_t<E>> &&
             (Strict<E> || role_of<E> == Role::hybrid_reference);
    }
    return false;
  }();
  static_assert(in_memory,
                "An atomic operation works on an element in writable memory: pass b[i] itself.");
  Term old;
  if constexpr (in_memory) {
    old = update_element_atomically(Operation, element.detail_cell(), std::is_lvalue_reference_v<E>,
                                    term(value), term(expected));
  }
  return from_term<Result<T, E, X, Y>>(old);
}

/// Each lane is updated by itself, so another item may see some of them done.
template <Atomic Operation, class E, class X>
Result<ElementOf<E>, E, X> update_lanes(E&& element, const X& value) {
  static_assert(lanes_of<X> == 0 || lanes_of<X> == lanes_of<E>,
                "These vectors have different numbers of lanes.");
  return with_members<ElementOf<E>>([&](auto... i) {
    const std::array old = {update_atomically<Operation, decltype(member<i()>(element))>(
        member<i()>(element), lane<i()>(value), lane<i()>(value))...};
    return kiln::make<ElementOf<E>>(old[i]...);
  });
}

}  // namespace detail

#define KILN_DETAIL_X(name, operation)                                                       \
  template <detail::ScalarOperand E, detail::ScalarOperand X>                                \
  detail::Result<detail::ElementOf<E>, E, X> name(E&& element, const X& value) {             \
    return detail::update_atomically<detail::Atomic::operation, E>(element, value, value);   \
  }                                                                                          \
  template <detail::VecOperand E, class X>                                                   \
  requires detail::LaneOperands<E, X> detail::Result<detail::ElementOf<E>, E, X> name(       \
      E&& element, const X& value) {                                                         \
    return detail::update_lanes<detail::Atomic::operation>(std::forward<E>(element), value); \
  }
KILN_DETAIL_X(atomic_add, add)
KILN_DETAIL_X(atomic_sub, sub)
KILN_DETAIL_X(atomic_min, min)
KILN_DETAIL_X(atomic_max, max)
KILN_DETAIL_X(atomic_and, bit_and)
KILN_DETAIL_X(atomic_or, bit_or)
KILN_DETAIL_X(atomic_xor, bit_xor)
KILN_DETAIL_X(atomic_exchange, exchange)
#undef KILN_DETAIL_X

/// Stores `desired` if the element has the bits of `expected`.
template <detail::ScalarOperand E, detail::ScalarOperand X, detail::ScalarOperand Y>
detail::Result<detail::ElementOf<E>, E, Y, X> atomic_compare_exchange(E&& element,
                                                                      const X& expected,
                                                                      const Y& desired) {
  return detail::update_atomically<detail::Atomic::compare, E>(element, desired, expected);
}

}  // namespace kiln
