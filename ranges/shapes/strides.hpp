// Finds out, by tracing a load, how the elements of a shape lie in memory.
#pragma once

#include <optional>

#include "ranges/hooks.hpp"
#include "ranges/shapes/coordinates.hpp"

namespace kiln::detail {

/// Elements that are those of `span` at `offset` plus the sum of each coordinate times its stride.
/// All lie within it. An axis of extent 1 has the stride 0.
struct Strided {
  Span span;
  std::int64_t offset = 0;
  SmallVector<std::int64_t, 6> strides;
};

struct Strides {
  /// Set if the load does nothing but read such elements.
  std::optional<Strided> memory;
  /// By axis: how many of its accesses go to neighbours when that coordinate grows.
  SmallVector<std::size_t, 6> neighbours;
};

using LoadAt = FunctionRef<void(Leaves coordinates, std::span<Term> element)>;

/// No extent is zero.
Strides strides_of(AnyExtents extents, const Type& type, LoadAt load);

/// The memory of a range in this shape, if its elements lie side by side there, in their order and
/// in the type that the range is seen as. Of an output, that which it writes.
std::optional<Span> contiguous_span(const AnyRange& range, AnyExtents extents);

}  // namespace kiln::detail
