// The tile shapes and thresholds of the sorts and merges.
#pragma once

#include <cstddef>

#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {

/// The values of a digit on a GPU.
inline constexpr std::size_t radix = 256;
/// The CPU's first pass finds a key's bucket in a table of this many ranges.
inline constexpr std::size_t deal_cells = 8192;
/// More streams of writes than this outgrow a CPU's cache of page tables.
inline constexpr std::size_t most_buckets = 2048;

/// Each of a group's work-items takes `items` elements. On a CPU a group is one work-item.
struct TileShape {
  std::size_t group;
  std::size_t items;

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
  std::size_t cached;   ///< The elements that fit in a core's cache, along with their spares.
  std::size_t buckets;  ///< Into which the first pass deals. With one, there is no such pass.
  std::size_t chunks;   ///< The work-items of that pass.
};

/// The narrowest type in which the radix sorts can count the job's keys.
const Type& count_type(const SortJob& job);

TileShape radix_tile(const DeviceTraits& device, std::size_t key_bytes, std::size_t value_bytes);
GpuRadixShape gpu_radix_shape(const DeviceTraits& device, const SortJob& job);
CpuRadixShape cpu_radix_shape(const DeviceTraits& device, const SortJob& job);

/// Fewer keys are sorted sooner by merging, which takes fewer launches.
std::size_t least_radix_keys(const DeviceTraits& device, std::size_t key_bytes,
                             std::size_t value_bytes);

/// For merging keys of `key_bytes`, each with a value of `value_bytes`, which may be zero.
TileShape merge_shape(const DeviceTraits& device, std::size_t key_bytes, std::size_t value_bytes);

/// The group size of the kernel that finds each tile's split.
std::size_t merge_split_group(const DeviceTraits& device);

/// The size of the sample by which a range is narrowed down, or zero if it is too short for that.
std::size_t selection_samples(std::size_t size);

std::size_t knob(const char* name, std::size_t otherwise);  // KNOB

}  // namespace kiln::detail
