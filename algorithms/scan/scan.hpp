// The plan of a scan.
#pragma once

#include <kiln/algorithms/scan.hpp>

#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

/// For `n >= 1` elements and the hooks of `trace_fold`.
SweepCall plan_scan(const Trace& trace, std::size_t n, const Type& accumulator, ScanForm form,
                    FoldOrder order, const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
