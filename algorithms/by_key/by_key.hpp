// The plan of a reduction or a scan by key.
#pragma once

#include <kiln/algorithms/by_key.hpp>

#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

/// See `run_by_key`. For `n >= 1` elements.
SweepCall plan_by_key(const Trace& trace, std::size_t n, const ByKey& job,
                      const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
