// Every number that was tuned for speed, by class of device. tuning.cpp has the values.
#pragma once

#include <cstddef>

#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

/// A planner cuts these down to its device's limits. An entry that only one class of device uses is
/// zero for the others.
struct TuningTable {
  struct Elementwise {
    std::size_t group = 0;
    /// From this many elements for each compute unit, math-heavy bodies take double packs.
    std::size_t doubled_from = 0;
    /// Where atomics are combined: the groups for each compute unit, and each one's local memory.
    std::size_t tallying_groups_per_unit = 0;
    std::size_t tally_bytes = 0;
  } elementwise;

  /// For a whole kernel whose user chose no group.
  struct Launch {
    std::size_t group = 0;
    /// Of a group in several dimensions, so that its items share the rows above and below them.
    std::size_t group_width = 0;
    std::size_t tally_bytes = 0;
  } launch;

  // SECTION shapes

  /// Of GPUs.
  struct Reduce {
    std::size_t group = 0;  ///< Hooks that hold loops take half as many items.
    std::size_t groups_per_unit = 0;
    std::size_t heavy_waves = 0;  ///< How many times more groups such hooks take.
    /// The packs that an item loads at once. With zero, as many as fit `held_bytes`, within the two
    /// bounds; more would take the registers that other groups need.
    std::size_t unroll = 0;
    std::size_t held_bytes = 0;
    std::size_t least_unroll = 0;
    std::size_t most_unroll = 0;
  } reduce;

  struct Find {
    std::size_t group = 0;
    /// What an item loads at once: packs, or elements where a pack has only one.
    std::size_t packs_in_flight = 0;
    std::size_t elements_in_flight = 0;
    /// A group takes more than one tile, up to so many, once each unit has `groups_per_unit`.
    std::size_t tiles_per_group = 0;
    std::size_t groups_per_unit = 0;
  } find;

  struct Sweep {
    /// On a GPU.
    struct Tile {
      std::size_t group = 0;
      std::size_t registers = 0;       ///< The four-byte words of input that an item holds.
      std::size_t prefetch_bytes = 0;  ///< How far ahead of its tile a group prefetches, if at all.
      bool double_packs = false;       ///< Packs of 32 bytes leave fewer totals to scan.
    } scan = {}, compaction = {}, reduce_by_key = {}, scan_by_key = {};
    /// All the registers of an item in a single pass, so that four groups share a compute unit, or
    /// three for elements above 8 bytes. An item with more than `most_limited_input` would spill.
    std::size_t max_registers = 0;
    std::size_t wide_max_registers = 0;
    std::size_t most_limited_input = 0;
    /// How many batches a look-back reads tile by tile, and how long it waits before it starts.
    std::size_t near_batches = 0;
    std::size_t pause_ns = 0;
    std::size_t least_prefetched_bytes = 0;  ///< The least traffic for which prefetching pays.
    std::size_t chunks_per_unit = 0;         ///< Without a single pass.
    /// A CPU's tile stays in the first-level cache. Its packs shrink until it has `least_packs`.
    std::size_t tile_bytes = 0;
    std::size_t least_packs = 0;
    /// A second launch costs a CPU more than sharing out fewer elements would save.
    std::size_t least_chunk = 0;
  } sweep;

  // SECTION segments and axes

  // SECTION histograms

  // SECTION sorts
};

/// The table of the device's class, with what kiln-tune measured on the device in place.
TuningTable tuning_for(const DeviceTraits& device);

}  // namespace kiln::detail
