// What `array[i]` is inside a lambda: a reference to the element, or its value if it is read-only.
#pragma once

#include <new>

#include <kiln/core/access.hpp>
#include <kiln/core/call_site.hpp>
#include <kiln/dsl/memory.hpp>
#include <kiln/dsl/value.hpp>
#include <kiln/released.hpp>

namespace kiln::detail {

template <class X>
concept GivesIds = requires(const X& x) {
  x.global_id(0);
};

/// An index of any integer type. Converting to it notes the caller's line, for checked mode.
template <bool IsStrict>
struct Subscript {
  template <NumberOperand I>
  requires(Strict<I> == IsStrict) Subscript(const I& i, CallSite where = {})
      : index(term(i)), site(where) {
    static_assert(IntegerOperand<I> || EnumOperand<I>,
                  "An index must be an integer. Use kiln::cast<int>(x).");
  }
  template <GivesIds I>
  requires IsStrict Subscript(const I&) {
    static_assert(never<I>, "A kernel receives an item, not an index. Write b[item.global_id(0)].");
  }

  Term index;
  CallSite site;
};

/// The object that stands for the element at `place`, whose `leaves` were just loaded.
template <class T, bool IsStrict>
auto& reference_to(const Place& place, const Terms<T>& leaves) {
  using Referent = Value<T, IsStrict ? Role::value : Role::hybrid_reference>;
  static_assert(std::is_trivially_destructible_v<Referent> && alignof(Referent) <= alignof(Place));
  const ElementRoom room = element_room(place, sizeof(Referent), &identity_of<Referent>);
  LeafSource source{leaves.data(), room.place};
  return *new (room.object) Referent(source);
}

/// An element that can only be read.
template <class T, bool IsStrict>
using Loaded = const std::conditional_t<IsStrict, Value<T>, Hybrid<T>>;

/// An element that can only be written.
template <Element T>
struct StoreOnly {
  template <ConvertsTo<T> X>
  void operator=(const X& x) const&& {
    store(place, terms<T>(x));
  }

  Place place;
};

/// An element under the restrictions `A`. `reach` returns its place, and loads the leaves it gets.
template <class T, Access A, bool IsStrict, class Reach>
decltype(auto) element_under(const Reach& reach) {
  static_assert(device_reads(A) || device_writes(A),
                "This buffer is const and device_write_only, so a kernel can do nothing with it.");
  Terms<T> leaves;
  const Place place = reach(device_reads(A) ? leaves : std::span<Term>());
  if constexpr (!device_reads(A)) {
    return StoreOnly<T>{place};
  } else if constexpr (device_writes(A)) {
    return reference_to<T, IsStrict>(place, leaves);
  } else {
    return from_terms<Loaded<T, IsStrict>>(leaves.data());
  }
}

/// Throws unless the host's `index` is below `count`, and returns it.
std::size_t host_index(const Term& index, std::size_t count);

}  // namespace kiln::detail
