// The planners of element-wise work on a shape.
#pragma once

#include <cstddef>
#include <optional>

#include <kiln/engine/elementwise.hpp>

#include "engine/call.hpp"
#include "engine/walk_shape.hpp"

namespace kiln::detail {

/// Work that stores what it loads at each place of a walk, none of whose groups of axes is of size
/// zero. Its hooks are `load_inner`, `store` and, if the walk has edges, `load`, in that order.
struct TiledWork {
  WalkShape shape;
  const Type& type;
  Overlap overlap = Overlap::input_first;
  CallSite site = CallSite::unknown();
};

/// The sides whose neighbours in memory lie down the walk's columns, rather than along its rows.
struct Transposed {
  bool loads = false;
  bool stores = false;
};

/// For work whose neighbours in memory lie along the rows. Gives nothing if the flat form is
/// better, as when most of each tile would lie outside the shape.
std::optional<Call> plan_tiles(const Trace& trace, const TiledWork& work,
                               const DeviceTraits& device);

/// The same for a walk without edges, of which at least one side is transposed.
std::optional<Call> plan_transposed_tiles(const Trace& trace, const TiledWork& work,
                                          Transposed sides, const DeviceTraits& device);

}  // namespace kiln::detail
