// The tile shapes and thresholds of the sorts and merges.
#pragma once

#include <cstddef>

#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

/// The values of a digit on a GPU.
inline constexpr std::size_t radix = 256;

/// The sizes of a key and of its value, which is zero if there is none.
struct PairBytes {
  std::size_t key;
  std::size_t value = 0;
};

/// Each of a group's work-items takes `items` elements. On a CPU a group is one work-item.
struct TileShape {
  std::size_t group;
  std::size_t items;
  std::size_t registers = 0;  ///< See `Skeleton::max_registers`.

  [[nodiscard]] std::size_t size() const { return group * items; }
};

struct GpuRadixShape {
  TileShape tile;
  bool indirect;       ///< Whether elements are too large to be ordered in local memory.
  std::size_t window;  ///< The earlier tiles that one step of the look-back reads.
  std::size_t crowd;   ///< radix_tile.cl's CROWD, or zero where places are never guessed.
  bool mirrored;       ///< radix_tile.cl's MIRRORED.
  std::size_t copies;  ///< Of each counter of the histogram.
  std::size_t groups;  ///< Of the kernels in which a group takes many tiles.
};

struct CpuRadixShape {
  std::size_t cached;        ///< The elements that fit in a core's cache.
  std::size_t digit_bits;    ///< Of the widest digit.
  std::size_t cells;         ///< The ranges of keys from which buckets are put together.
  std::size_t most_buckets;  ///< At any size.
  std::size_t buckets;       ///< Into which the first pass deals. With one, there is no such pass.
  std::size_t chunks;        ///< The work-items of that pass.
};

/// How the kernel that finds each tile's split is launched.
struct SplitShape {
  std::size_t largest_group;  ///< At any size.
  std::size_t group;
  bool few;  ///< Whether tiles are so few that latency counts, rather than the number of reads.
  std::size_t ways;  ///< merge_alone.cl's WAYS, or zero if the device cannot run that.
  bool alone;        ///< Whether it runs, so that there is no such kernel to launch.
};

/// Fewer keys are sorted sooner by merging, which takes fewer launches.
std::size_t least_radix_keys(const DeviceTraits& device, PairBytes pair);
GpuRadixShape gpu_radix_shape(const DeviceTraits& device, PairBytes pair, std::size_t passes);
CpuRadixShape cpu_radix_shape(const DeviceTraits& device, PairBytes pair, std::size_t n);

TileShape merge_shape(const DeviceTraits& device, PairBytes pair);
SplitShape split_shape(const DeviceTraits& device, TileShape tile, std::size_t tiles);

/// The size of the sample by which a range is narrowed down, or zero if it is too short for that.
std::size_t selection_samples(std::size_t size);

}  // namespace kiln::detail
