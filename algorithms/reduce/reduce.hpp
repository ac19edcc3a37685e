// The plan of a reduction.
#pragma once

#include "engine/call.hpp"

namespace kiln::detail {

/// The scratch in which the call leaves its result.
inline constexpr MemoryId reduce_result = {0};

/// Folds the hook `load` over `n >= 1` indices with `combine`, and stores `finish` of the total.
Call plan_reduce(const Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                 bool commutative, const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
