// How a kernel walks a shape, and the hooks that take a place in it.
#pragma once

#include <optional>

#include "ranges/hooks.hpp"
#include "ranges/shapes/coordinates.hpp"

namespace kiln::detail {

/// Cuts the axes into four neighbouring groups, any of which may be empty, so that the shape is
/// `outers` x `rows` x `middles` x `width`. A hook's parameters are (i, start, outer, row, middle):
/// the flat index, that of its row's first column, and its place in the first three groups.
class Walk {
 public:
  enum Group { outer, row, middle, column };

  /// Takes the first axis of each group after the first.
  Walk(AnyExtents extents, std::size_t first_row, std::size_t first_middle,
       std::size_t first_column);
  Walk(const Walk&) = delete;

  /// Records `T name(place)`. An `interior` hook may be called only within each group's `bounds`.
  void trace_load(Trace& trace, std::string_view name, const AnyRange& range,
                  bool interior = false);
  /// Records `void store(place, T value)`.
  void trace_store(Trace& trace, const AnyRange& range);

  /// The axis, if it is not the last, along which most accesses of the latest hook are neighbours.
  [[nodiscard]] std::optional<std::size_t> contiguous_axis(const Trace& trace) const;

  [[nodiscard]] bool needs_coordinates() const;
  /// Whether a stencil has made the interior smaller than the shape.
  [[nodiscard]] bool has_edges() const;
  [[nodiscard]] std::size_t size(Group group) const;
  [[nodiscard]] AxisUse bounds(Group group) const;

 private:
  [[nodiscard]] AnyExtents extents_of(Group group) const;
  IndexValue enter(Leaves place, bool interior);

  AnyExtents extents_;
  std::array<std::size_t, 5> firsts_;
  SmallVector<AxisUse, 4> uses_;
  CoordinateList coordinates_;
};

}  // namespace kiln::detail
