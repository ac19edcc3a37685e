// How a buffer changes its size. Each function returns its next state, and leaves the present one
// whole, so that a failure loses nothing.
#pragma once

#include <cstddef>

#include <kiln/ranges/range.hpp>

namespace kiln::detail {

/// Elements at the start of a storage that holds `capacity` of them.
struct Room {
  Span elements;
  std::size_t capacity;
};

/// `capacity` is at least the size.
Room with_capacity(const Room& room, std::size_t capacity, CallSite site);
/// New elements are uninitialised. The capacity grows geometrically, and never falls.
Room with_size(const Room& room, std::size_t size, CallSite site);
/// With `count` further elements, which `write` fills.
Room extended(const Room& room, std::size_t count, FunctionRef<void(const Span&)> write,
              CallSite site);

/// Appends what a filtered view keeps. The header of `copy_if` specialises it.
template <class R>
struct Compactor {
  static_assert(never<R>, "To store a filtered view in a buffer, include <kiln/kiln.hpp>.");
};

}  // namespace kiln::detail
