// Every number that was tuned for speed, by class of device. tuning.cpp has the values.
#pragma once

#include <array>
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

  struct Sorts {
    /// Each of a group's work-items takes `items` elements.
    struct Tile {
      [[nodiscard]] constexpr std::size_t size() const { return group * items; }

      std::size_t group = 0;
      std::size_t items = 0;
      std::size_t registers = 0;  ///< See `Skeleton::max_registers`.
    };
    /// A GPU's tiles for keys and values of up to `bytes`, or of any size if that is zero. A merge
    /// has an odd number of `items`, so that its work-items start in different banks.
    struct Tiles {
      std::size_t bytes = 0;
      Tile radix_keys, radix_pairs, merge_keys, merge_pairs;
    };
    std::array<Tiles, 5> tiles = {};
    /// Up to this many tiles, a GPU's merge sort beats its radix sort.
    std::size_t merged_tiles = 0;

    struct GpuRadix {
      std::size_t largest_held = 0;     ///< Larger keys or values are not ordered in local memory.
      std::size_t look_back_tiles = 0;  ///< The earlier tiles that one step of a look-back reads.
      std::size_t groups_per_unit = 0;  ///< In the kernels where a group takes many tiles.
      std::size_t histogram_bytes = 0;  ///< The local memory for copies of its counters.
      /// Its loads in flight, for keys of up to 4 bytes and for others up to `largest_held`.
      std::size_t narrow_loads = 0;
      std::size_t wide_loads = 0;
      /// Keys are ranked by atomics unless more lanes than this share a digit. Zero means never.
      std::size_t most_conflicts = 0;
    } gpu_radix = {};

    struct CpuRadix {
      std::size_t cache_bytes = 0;       ///< Of one core.
      std::size_t insertion_keys = 0;    ///< Up to this many are sorted by insertion.
      std::size_t digit_bits = 0;        ///< Of the widest digit.
      std::size_t spare_bits = 0;        ///< Sorted on beyond those that number the keys.
      std::size_t block_keys = 0;        ///< Whose digits are worked out in one loop.
      std::size_t batch_keys = 0;        ///< Whose digits are read before any counter is written.
      std::size_t partitioned_from = 0;  ///< Fewer keys make one bucket.
      std::size_t bins = 0;  ///< The ranges of keys from which buckets are put together.
      std::size_t samples_per_bucket = 0;
      std::size_t buckets_per_cache = 0;
      std::size_t least_buckets_per_unit = 0;
      std::size_t most_buckets = 0;
      std::size_t least_chunk = 0;  ///< The keys that one work-item partitions.
      std::size_t chunks_per_unit = 0;
    } cpu_radix = {};

    struct GpuMerge {
      std::size_t split_group = 0;  ///< Of the kernel that finds where each tile starts.
      /// With this few tiles, that kernel is bound by latency. It then runs in smaller groups, and
      /// each round of its search cuts the range in more ways than two.
      std::size_t few_tiles_per_unit = 0;
      std::size_t few_tiles_group = 0;
      std::size_t few_tiles_ways = 0;
      /// Up to this many tiles, each group searches for its own tile's ends, in so many ways.
      std::size_t fused_tiles_per_unit = 0;
      std::size_t fused_ways = 0;
    } gpu_merge = {};

    struct CpuMerge {
      std::size_t tile_bytes = 0;
      std::size_t least_tile = 0;  ///< In elements.
      std::size_t first_run = 0;   ///< The keys that are sorted in registers, before any merge.
    } cpu_merge = {};
  } sorts;

  /// The sample by which a selection narrows its range down. It is the same on every device.
  struct Selection {
    std::size_t sampled_from, elements_per_sample, least_samples, most_samples;
  };
  static constexpr Selection selection = {1 << 17, 1 << 10, 1 << 11, 1 << 16};
};

/// The table of the device's class, with what kiln-tune measured on the device in place.
TuningTable tuning_for(const DeviceTraits& device);

}  // namespace kiln::detail
