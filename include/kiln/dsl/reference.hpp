// What `array[i]` is inside a lambda: a value that is loaded at once, and that stores when
// assigned.
#pragma once

#include <kiln/core/access.hpp>
#include <kiln/core/call_site.hpp>
#include <kiln/dsl/memory.hpp>
#include <kiln/dsl/value.hpp>

namespace kiln {
class Item;
}

namespace kiln::detail {

/// An index of any integer type. Converting to it notes the caller's line, for checked mode.
template <bool IsStrict>
struct Subscript {
  template <ScalarOperand I>
  requires(Strict<I> == IsStrict) Subscript(const I& i, CallSite where = {})
      : index(term(i)), site(where) {
    static_assert(IntegerOperand<I>, "An index must be an integer. Use kiln::cast<int>(x).");
  }
  template <std::same_as<Item> I>
  requires IsStrict Subscript(const I&) {
    static_assert(never<I>, "A kernel receives an item, not an index. Write b[item.global_id(0)].");
  }

  Term index;
  CallSite site;
};

template <class T, bool IsStrict>
using Reference =
    std::conditional_t<IsStrict, Value<T, Role::reference>, const Value<T, Role::hybrid_reference>>;

/// An element that can only be read.
template <class T, bool IsStrict>
using Loaded = std::conditional_t<IsStrict, Value<T>, const Hybrid<T>>;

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
    return from_terms<Reference<T, IsStrict>>(leaves.data(), &place);
  } else {
    return from_terms<Loaded<T, IsStrict>>(leaves.data());
  }
}

/// Throws unless the host's `index` is below `count`, and returns it.
std::size_t host_index(const Term& index, std::size_t count);

}  // namespace kiln::detail
