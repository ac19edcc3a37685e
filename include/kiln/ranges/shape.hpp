// What element-wise algorithms know of shapes. A shaped range is a flat one that also has extents.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <kiln/ranges/placement.hpp>

namespace kiln::detail {

template <std::size_t N>
using Extents = std::array<std::size_t, N>;
using AnyExtents = std::span<const std::size_t>;

template <class... X>
concept AnyShaped = (ShapedRange<X> || ...);

/// The extents of the first operand that has any.
template <class X, class... Rest>
auto first_extents(const X& first, const Rest&... rest) {
  if constexpr (ShapedRange<X>) {
    return first.detail_extents();
  } else {
    return first_extents(rest...);
  }
}

/// The axis of that number, where a negative one counts from the end. Throws if there is none.
std::size_t axis_of(std::int64_t number, AnyExtents extents);

/// Throws a `UsageError` that shows both shapes, if they have one rank and differ.
void require_same_shape(AnyExtents target, AnyExtents source);

/// The flat index of `coordinates`. A trace remembers them, so getting them back costs nothing.
Term flat_index(std::span<const Term> coordinates, AnyExtents extents);

/// Element access with the types erased: a flat index, and the scalars of the element there.
using Loader = FunctionRef<void(const IndexValue&, std::span<Term>)>;
using Storer = FunctionRef<void(const IndexValue&, std::span<const Term>)>;

/// Stores what it loads at each index of a shape, in tiles if either side needs coordinates.
void run_shaped(AnyExtents extents, const Type& type, Loader load, Storer store, CallSite site);
/// Runs `body` at each index of a shape. Overlap is not resolved.
void visit_shaped(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site);

/// `out[i] = element(i)` throughout a shape.
template <class Out, class F>
void assign_shaped(AnyExtents extents, Out& out, const F& element, CallSite site) {
  using T = RangeValue<Out>;
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    copy_terms(terms<T>(element(i)), leaves);
  };
  const auto store = [&](const IndexValue& i, std::span<const Term> leaves) {
    store_element(out, i, from_terms<Value<T>>(leaves.data()));
  };
  run_shaped(extents, type_of<T>(), load, store, site);
}

/// An expression whose operands broadcast, from <kiln/ranges/shapes/broadcast.hpp>.
template <class F, class... X>
auto shaped_expression(F f, X&&... operands);

}  // namespace kiln::detail
