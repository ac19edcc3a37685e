// How element-wise work is cut up, and the numbers that were tuned for it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "engine/skeleton_program.hpp"

namespace kiln::detail {

/// Drivers have failed on larger grids.
inline constexpr std::size_t max_items_per_launch = std::size_t{1} << 30;

/// The pack of a CPU where a whole register's worth would mostly be taken apart again.
inline constexpr std::size_t few_lanes = 4;

constexpr std::size_t divide_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit; }

/// The largest group, a power of two, that is at most `wanted` and that the device can run.
inline std::size_t group_for(const DeviceTraits& device, std::size_t wanted) {
  return std::bit_floor(std::max<std::size_t>(
      std::min({wanted, device.max_group_size, device.max_item_sizes[0]}), 1));
}

/// The elements that one item takes on a CPU, a multiple of `pack`. Waking a thread costs more than
/// a few thousand light elements, and several chunks to a core even out uneven ones.
inline std::size_t chunk_for(const Trace& trace, const DeviceTraits& device, std::size_t n,
                             std::size_t pack) {
  const std::size_t least = has_loops(trace) ? 1 : 4096;
  const std::size_t share =
      std::clamp<std::size_t>(n / (16 * device.compute_units), least, 1 << 16);
  return divide_up(share, pack) * pack;
}

}  // namespace kiln::detail
