// The numbers that were tuned for histograms. Those of a GPU were measured on an
// NVIDIA H200. Those of a CPU follow from common cache sizes.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// A second launch costs a CPU more than sharing out fewer elements would save.
inline constexpr std::size_t sweep_least_cpu_chunk = 32768;

struct HistogramTuning {
  std::size_t group;
  std::size_t rows;  ///< The 16-byte loads that an item has in flight.
  std::size_t groups_per_unit;
  std::size_t copies;       ///< The most counters that a bin has in local memory.
  std::size_t local_words;  ///< For all of them, unless the bins need more.
};
inline constexpr HistogramTuning histogram_tuning = {512, 4, 4, 32, 257 * 32};

/// A CPU's item counts into several tables in turn, while they all fit the first-level cache.
inline constexpr std::size_t histogram_cpu_copies = 4;
inline constexpr std::size_t histogram_cpu_copied_bins = 1024;

}  // namespace kiln::detail
