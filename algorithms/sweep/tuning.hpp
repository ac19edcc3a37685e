// The numbers that were tuned for sweeps, histograms and segmented reductions.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// The tile of a sweep on a GPU. It shrinks to what the device can run.
struct SweepTuning {
  std::size_t group;
  std::size_t registers;  ///< The four-byte words of input that an item holds.
  std::size_t window;     ///< How many earlier tiles a group looks at, at once.
};

inline constexpr SweepTuning scan_tuning = {512, 32, 128};
inline constexpr SweepTuning compaction_tuning = {256, 32, 128};
inline constexpr SweepTuning by_key_tuning = {256, 32, 128};

/// Without a single pass, a GPU takes this many chunks for each compute unit.
inline constexpr std::size_t sweep_chunks_per_unit = 4;

/// A CPU's tile stays in the first-level cache.
inline constexpr std::size_t sweep_cpu_tile_bytes = 8192;
/// A second launch costs a CPU more than sharing out fewer elements would save.
inline constexpr std::size_t sweep_least_cpu_chunk = 32768;

struct HistogramTuning {
  std::size_t group;
  std::size_t rows;  ///< The 16-byte loads that an item has in flight.
  std::size_t groups_per_unit;
};
inline constexpr HistogramTuning histogram_tuning = {512, 4, 4};

/// A CPU's item counts into several tables in turn, while they all fit the first-level cache.
inline constexpr std::size_t histogram_cpu_copies = 4;
inline constexpr std::size_t histogram_cpu_copied_bins = 1024;

/// How a GPU shares out segments, by their mean length.
struct SegmentTuning {
  std::size_t shared_length;  ///< From here on, a segment takes a small group, not one item.
  std::size_t long_length;    ///< From here on, it takes a whole one.
  std::size_t small_group;
  std::size_t group;
  std::size_t least_block_bits;
};
inline constexpr SegmentTuning segment_tuning = {32, 512, 32, 128, 11};

}  // namespace kiln::detail
