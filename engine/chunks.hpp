// How element-wise work is cut up.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "core/rounding.hpp"
#include "engine/skeleton.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {

/// Drivers have failed on larger grids.
inline constexpr std::size_t max_items_per_launch = std::size_t{1} << 30;

/// The pack of a CPU where a whole register's worth would mostly be taken apart again.
inline constexpr std::size_t few_lanes = 4;

/// The largest group, a power of two, that is at most `wanted` and that the device can run.
inline std::size_t group_for(const DeviceTraits& device, std::size_t wanted) {
  return std::bit_floor(std::max<std::size_t>(
      std::min({wanted, device.max_group_size, device.max_item_sizes[0]}), 1));
}

/// The elements that one item takes on a CPU, a multiple of `pack`.
inline std::size_t chunk_for(const Trace& trace, const DeviceTraits& device, std::size_t n,
                             std::size_t pack) {
  constexpr TuningTable::Chunks tuning = TuningTable::chunks;
  const std::size_t least = has_loops(trace) ? 1 : tuning.least_light;
  const std::size_t share =
      std::clamp<std::size_t>(n / (tuning.per_unit * device.compute_units), least, tuning.most);
  return round_up(share, pack);
}

}  // namespace kiln::detail
