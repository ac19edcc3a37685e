// The planner of element-wise work.
#pragma once

#include <kiln/engine/elementwise.hpp>

#include "engine/call.hpp"

namespace kiln::detail {

/// The call that runs the hook `body` for each index below `n`, which is at least 1.
Call plan_elementwise(const Trace& trace, std::size_t n, Overlap overlap,
                      const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
