// The numbers that were tuned for sweeps and histograms. Those of a GPU were measured on an
// NVIDIA H200. Those of a CPU follow from common cache sizes.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// The tile of a sweep on a GPU. It shrinks to what the device can run.
struct SweepTuning {
  std::size_t group;
  std::size_t registers;       ///< The four-byte words of input that an item holds.
  std::size_t prefetch_bytes;  ///< How far ahead of its own tile a group prefetches, if at all.
  bool double_packs = false;   ///< Whether packs have 32 bytes, which leaves fewer totals to scan.
};

inline constexpr SweepTuning scan_tuning = {256, 44, 3 << 19};
inline constexpr SweepTuning compaction_tuning = {256, 40, 3 << 19};
inline constexpr SweepTuning reduce_by_key_tuning = {256, 48, 0, true};
inline constexpr SweepTuning scan_by_key_tuning = {256, 48, 0};

/// All the registers of an item in a single pass, so that four groups share a compute unit, or
/// three for elements above 8 bytes. An item that holds more input than this would spill.
inline constexpr std::size_t sweep_max_registers = 64;
inline constexpr std::size_t sweep_wide_max_registers = 80;
inline constexpr std::size_t sweep_most_limited_input = 48;

/// How many batches a look-back reads tile by tile, and how long it waits before it starts.
inline constexpr std::size_t sweep_near_batches = 3;
inline constexpr std::size_t sweep_pause_ns = 1000;

/// The least traffic for which prefetching pays.
inline constexpr std::size_t sweep_least_prefetched_bytes = std::size_t{48} << 20;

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
  std::size_t copies;       ///< The most counters that a bin has in local memory.
  std::size_t local_words;  ///< For all of them, unless the bins need more.
};
inline constexpr HistogramTuning histogram_tuning = {512, 4, 4, 32, 257 * 32};

/// A CPU's item counts into several tables in turn, while they all fit the first-level cache.
inline constexpr std::size_t histogram_cpu_copies = 4;
inline constexpr std::size_t histogram_cpu_copied_bins = 1024;

}  // namespace kiln::detail
