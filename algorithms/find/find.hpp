// The plan of a search.
#pragma once

#include "engine/call.hpp"

namespace kiln::detail {

/// Only atomics of 32 bits are found everywhere, so that is what one launch counts in.
inline constexpr std::size_t find_window = std::size_t{1} << 31;

/// The scratch in which the call leaves its least hit, counted from `first`, or else `no_hit`.
inline constexpr MemoryId find_result = {0};
inline constexpr std::uint32_t no_hit = ~std::uint32_t{0};

/// Tests the hook `holds` on up to `find_window` of `n` indices, from `first < n` on.
Call plan_find(const Trace& trace, std::size_t n, std::size_t first, const DeviceTraits& device,
               CallSite site);

}  // namespace kiln::detail
