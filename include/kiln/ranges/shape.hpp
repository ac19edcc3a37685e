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

/// Copies `in` to `out` throughout a shape, in tiles if either side needs coordinates.
void run_shaped(AnyExtents extents, const AnyRange& in, const AnyRange& out, CallSite site);
/// Runs `body` at each index of a shape. Overlap is not resolved.
void visit_shaped(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site);

/// An expression whose operands broadcast, from <kiln/ranges/shapes/broadcast.hpp>.
template <class F, class... X>
auto shaped_expression(F f, X&&... operands);

}  // namespace kiln::detail
