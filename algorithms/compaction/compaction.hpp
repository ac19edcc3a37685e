// The plan of a compaction.
#pragma once

#include <kiln/algorithms/compaction.hpp>

#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

/// See `run_compaction`. For `n >= 1` elements.
SweepCall plan_compaction(const Trace& trace, std::size_t n, const Compaction& job,
                          const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
