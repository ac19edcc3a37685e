// The plan of a reduction.
#pragma once

#include "engine/call.hpp"

namespace kiln::detail {

/// The scratch in which the call leaves its result.
inline constexpr MemoryId reduce_result = {0};

/// See `run_reduce`.
Call plan_reduce(const Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                 bool commutative, const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
