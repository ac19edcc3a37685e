// The planner of whole kernels.
#pragma once

#include <kiln/engine/grid.hpp>

#include "engine/call.hpp"

namespace kiln::detail {

/// The call that runs the hook `body` on each item of `grid`, which is not empty.
Call plan_launch(const Trace& trace, const Grid& grid, const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
