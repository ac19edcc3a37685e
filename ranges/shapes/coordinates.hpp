// Goes between flat indices and coordinates in a trace.
//
// Ranges pass flat indices only. The recording notes the coordinates that each index was made from,
// so a chain of shaped views gets them back with no division, whatever lies between its links.
#pragma once

#include <kiln/ranges/shape.hpp>

#include "engine/skeleton.hpp"

namespace kiln::detail {

struct Coordinate {
  Term value;
  /// If not null, the value is the launch's own coordinate on this axis plus a number in `shift`.
  AxisUse* own = nullptr;
  Interval shift = {0, 0};
};

using CoordinateList = SmallVector<Coordinate, 4>;

/// Splits `index`: from the recording's notes, or else by multiplying with reciprocals.
CoordinateList split_index(const Term& index, AnyExtents extents);

/// Notes that `index`, a node that nothing has used yet, has these coordinates.
void note_coordinates(const Term& index, const CoordinateList& coordinates, AnyExtents extents);

}  // namespace kiln::detail
