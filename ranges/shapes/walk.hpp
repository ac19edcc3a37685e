// How a kernel walks a shape, and the hooks that take a place in it.
#pragma once

#include <optional>

#include "engine/walk_shape.hpp"
#include "ranges/hooks.hpp"
#include "ranges/shapes/coordinates.hpp"

namespace kiln::detail {

/// Cuts the axes into the four of a `WalkShape`: neighbouring groups, any of which may be empty.
class Walk {
 public:
  /// Takes the first axis of each group after the first.
  Walk(AnyExtents extents, std::size_t first_row, std::size_t first_middle,
       std::size_t first_column);
  Walk(const Walk&) = delete;

  /// Records `T name(place)`. An `interior` hook may be called only within the shape's interior.
  void trace_load(Trace& trace, std::string_view name, const AnyRange& range,
                  bool interior = false);
  /// Records `void store(place, T value)`.
  void trace_store(Trace& trace, const AnyRange& range);

  /// The axis, if it is not the last, along which most accesses of the latest hook are neighbours.
  [[nodiscard]] std::optional<std::size_t> contiguous_axis(const Trace& trace) const;

  [[nodiscard]] bool needs_coordinates() const;
  [[nodiscard]] WalkShape shape() const;

 private:
  enum Group { outer, row, middle, column };

  [[nodiscard]] WalkShape::Interior interior_of(Group group) const;
  [[nodiscard]] AnyExtents extents_of(Group group) const;
  IndexValue enter(Leaves place, bool interior);

  AnyExtents extents_;
  std::array<std::size_t, 5> firsts_;
  SmallVector<AxisUse, 4> uses_;
  CoordinateList coordinates_;
};

}  // namespace kiln::detail
