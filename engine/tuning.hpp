// Every number that was tuned for speed, by class of device. tuning.cpp has the values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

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

  /// The elements that one item takes on a CPU. Waking a thread costs more than a few thousand
  /// light ones, and several chunks to a core even out uneven ones.
  struct Chunks {
    std::size_t least_light, most, per_unit;
  };
  static constexpr Chunks chunks = {4096, 1 << 16, 16};

  /// How the cost of a body, in units of `size_of`, chooses its form on a GPU.
  struct Forms {
    std::size_t heavy_size;
    std::size_t most_packed_size;
    /// What the lanes of a pack may hold of one buffer, and of all their windows.
    std::size_t most_lane_bytes;
    std::size_t most_window_words;
    std::size_t least_items_per_unit;
    /// An item without a pack takes this many elements of a light body, so that their loads
    /// overlap.
    std::size_t light_depth;
    std::size_t least_deep_row;
    /// Margins take at most one part in `least_axis_per_margin` of an axis.
    std::array<std::uint32_t, 7> margins_tried;
    std::size_t least_axis_per_margin;
    std::size_t most_size_with_inside;
    /// A light body gains by any test that goes, since its loads can then overlap.
    double least_share_saved_light;
    double least_share_saved_heavy;
    std::size_t updates_in_a_loop;  ///< The atomic updates that a loop is taken to make.
  };
  static constexpr Forms forms = {.heavy_size = 160,
                                  .most_packed_size = 6000,
                                  .most_lane_bytes = 64,
                                  .most_window_words = 64,
                                  .least_items_per_unit = 1024,
                                  .light_depth = 4,
                                  .least_deep_row = 1024,
                                  .margins_tried = {0, 1, 2, 3, 4, 8, 16},
                                  .least_axis_per_margin = 32,
                                  .most_size_with_inside = 3000,
                                  .least_share_saved_light = 0.05,
                                  .least_share_saved_heavy = 0.25,
                                  .updates_in_a_loop = 32};

  /// By which the time of a call is estimated, since the host may queue thousands before the first
  /// has ended.
  struct Speed {
    double operations_per_unit = 0;  ///< In a second.
    double build_seconds = 0;
  } speed;

  /// For a whole kernel whose user chose no group.
  struct Launch {
    std::size_t group = 0;
    /// Of a group in several dimensions, so that its items share the rows above and below them.
    std::size_t group_width = 0;
    std::size_t tally_bytes = 0;
  } launch;

  /// Element-wise work on a shape. Sizes of code are in units of `size_of`.
  struct Tiles {
    std::size_t group = 0;
    std::size_t span = 0;  ///< The most items in a row of the group.
    /// Up to this many elements for each compute unit, a stencil tests its edges everywhere.
    std::size_t most_without_interior = 0;
    /// What one item copies: so many bytes, but at most so many elements and so much code.
    std::size_t bytes_per_item = 0;
    std::size_t most_depth = 0;
    std::size_t most_item_size = 0;
    /// With fewer rows than this for each of those elements, an item takes them along its row.
    std::size_t least_rows_per_depth = 0;
    /// The elements that an item loads together at an edge, if their code is at most this large.
    std::size_t batch = 0;
    std::size_t most_batch_size = 0;
    /// A transposed tile in local memory: its bytes, and its most elements.
    std::size_t transposed_bytes = 0;
    std::size_t most_transposed = 0;
    std::size_t band_bytes = 0;  ///< The width of a CPU's transposed tile: a cache line.
    std::size_t thin_side = 0;   ///< A transposed tile spans the whole of an axis up to this long.
    std::size_t least_aligned_packs = 0;  ///< In a row of this many, packs start at a multiple.
    /// The flat form runs where tiles would cover more than so many times the shape,
    std::size_t most_cover = 0;
    /// and where a plane has fewer light elements than cost as much to divide as an item to start.
    std::size_t least_plane = 0;
  } tiles;

  /// The same on a GPU, once the shape is known.
  struct Blocks {
    /// The rows or planes of an item's block, and the size of its code.
    std::size_t most_depth = 0;
    std::size_t most_size = 0;
    /// A deep block needs so many of its kind along its axis, and so many for each compute unit.
    std::size_t least_per_axis = 0;
    std::size_t least_per_unit = 0;
    /// The items in a row of a group: fewer where they share the rows above and below them.
    std::size_t deep_span = 0;
    std::size_t flat_span = 0;
    /// The box must be so many times its border, or the border costs more than the blocks gain.
    std::size_t least_box_per_border = 0;
    std::size_t most_cover = 0;  ///< How many times the box its groups may cover.
  } blocks;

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
    /// How often a group that may take over asks for an entry first: cheaply, and then by atomics.
    std::size_t most_peeks = 0;
    std::size_t most_polls = 0;
    std::size_t least_prefetched_bytes = 0;  ///< The least traffic for which prefetching pays.
    std::size_t chunks_per_unit = 0;         ///< In the form of chunks.
    /// A CPU's tile stays in the first-level cache. Its packs shrink until it has `least_packs`.
    std::size_t tile_bytes = 0;
    std::size_t least_packs = 0;
    /// A second launch costs a CPU more than sharing out fewer elements would save.
    std::size_t least_chunk = 0;
  } sweep;

  /// Segmented reductions. A GPU shares out segments by their mean length.
  struct Segments {
    std::size_t small_group = 0;
    std::size_t group = 0;
    std::size_t shared_length = 0;  ///< From here on, a segment takes a small group, not one item.
    std::size_t long_length = 0;    ///< From here on, it takes a whole one.
    /// The same, with so many segments for each compute unit that small groups fill the device.
    std::size_t long_among_many = 0;
    std::size_t many_per_unit = 0;
    /// Between these lengths, and with so many values for each compute unit, the work is cut into
    /// equal tiles, of up to `balanced_items` for each item.
    std::size_t least_balanced_length = 0;
    std::size_t most_balanced_length = 0;
    std::size_t least_balanced_per_unit = 0;
    std::size_t balanced_items = 0;
    std::size_t search_ways = 0;    ///< The parts into which a round cuts the search for a tile.
    std::size_t longest_alone = 0;  ///< Among short segments, a longer one takes its item's group.
    std::size_t longest_sum_alone = 0;  ///< The same for a float sum, whose chain must be short.
    std::size_t least_block_bits = 0;   ///< Of the blocks that long segments are cut into.
    std::size_t groups_per_unit = 0;    ///< On a CPU.
    /// The values that an item of a group folds at a time: more of narrow ones, in a small group.
    std::size_t stretch = 0;
    std::size_t narrow_stretch = 0;
    std::size_t level_bits = 0;         ///< Of a group's `CascadeShape`.
    std::size_t sum_stretch_alone = 0;  ///< The floats that a lone item adds in a row.
    /// In the single pass: the items of a work-group that is made of small groups, the most
    /// work-groups that check offsets, the most offsets that one of their items checks, and how
    /// often an item polls a status word before it makes that check itself.
    std::size_t stacked_items = 0;
    std::size_t most_checkers = 0;
    std::size_t most_checked = 0;
    std::size_t most_polls = 0;
  } segments;

  /// Reductions and scans along an axis.
  struct Axes {
    std::size_t group = 0;
    std::size_t most_neighbours = 0;  ///< The neighbouring lines that neighbouring items take.
    std::size_t groups_per_unit = 0;  ///< Lines are cut into parts until there are so many.
    /// A scan that is cut reads its input twice, so it puts up with fewer.
    std::size_t scan_groups_per_unit = 0;
    std::size_t least_share = 0;  ///< The elements of a line that make an item worth its start.
    /// A GPU loads rows in packs of so many elements, if those have at most so many bytes.
    std::size_t pack = 0;
    std::size_t most_packed_bytes = 0;
    /// A short row gets items enough to read this many neighbours, a sector of floats, at once,
    /// as long as each has a few loads to make.
    std::size_t sector = 0;
    std::size_t least_loads = 0;
    /// An item's loads that are under way together: their bytes, and the most of them.
    std::size_t bytes_in_flight = 0;
    std::size_t most_in_flight = 0;
    std::size_t most_packs_in_flight = 0;
    /// The running totals of a CPU's item stay in its own cache, and long rows are read unbroken.
    std::size_t block_bytes = 0;
    std::size_t least_chunk = 0;    ///< All the elements of a CPU's item.
    std::size_t longest_chain = 0;  ///< The floats in a row that a CPU adds without a cascade.
  } axes;

  /// Matrix products, and reductions over all pairs.
  struct Contractions {
    std::size_t least_pairs = 0;  ///< Below this, a reduction is not searched for a contraction.
    std::size_t least_span = 0;   ///< The depth that is worth a part of its own.
    /// The terms of a float sum that are added in one chain: in a reduction, and in a product.
    std::size_t chain = 0;
    std::size_t product_chain = 0;

    /// A grid of items on a GPU, and the totals of each.
    struct Tile {
      std::size_t down, across, rows_each, columns_each;
    };
    std::array<Tile, 14> tiles = {};
    std::size_t total_bytes = 0;    ///< Of all an item's totals.
    std::size_t staged_bytes = 0;   ///< What an item loads for one step.
    std::size_t busy_items = 0;     ///< The items that keep a compute unit busy.
    std::size_t most_unrolled = 0;  ///< The operations of an unrolled step.
    std::size_t max_registers = 0;  ///< For an item whose totals take at most half of them.
    /// Teams of warps multiply halves from so many pairs on, if no extent is below this side.
    std::size_t least_piped = 0;
    std::size_t least_piped_side = 0;
    /// An operand is copied into aligned lines for so many pairs, and uses of each of its values.
    std::size_t least_prepared = 0;
    std::size_t least_prepared_uses = 0;

    /// On a CPU: a block's depth, the side of a tile of floats, and the tiles for each core.
    std::size_t block_depth = 0;
    std::size_t tile_side = 0;
    std::size_t tiles_per_unit = 0;
  } contractions = {};

  /// Calls that `fuse` joins.
  struct Fusion {
    /// Work is *small* if its launch takes longer than it does. These are the most elements of
    /// such work, and the most of them times `Cost::time`; on a GPU, for each compute unit.
    std::size_t small_elements = 0;
    std::size_t small_work = 0;
    std::size_t step_group = 0;
    /// A walk is folded in blocks of a pack by `block_depth` rows, if its rows are long enough.
    std::size_t least_folded_width = 0;
    std::size_t block_group = 0;
    std::size_t block_groups_per_unit = 0;
    std::size_t block_depth = 0;
    /// The items that share a row each take about `row_share` elements, and keep up to
    /// `most_kept_bytes` of them in registers.
    std::size_t row_group = 0;
    std::size_t most_row_team = 0;
    std::size_t row_share = 0;
    std::size_t most_kept_bytes = 0;
    std::size_t least_row_items = 0;  ///< For each compute unit. Few rows get more items.
    std::size_t short_row = 0;  ///< Rows up to this long need not be enough to fill the device.
    std::size_t longest_row = 0;
  } fusion;

  struct Histogram {
    std::size_t group = 0;
    std::size_t loads_in_flight = 0;  ///< For each item, of four elements or of one pack.
    std::size_t groups_per_unit = 0;
    /// The most counters that a bin has, so that equal samples do not wait for each other.
    std::size_t copies = 0;
    std::size_t local_words = 0;  ///< For all of them on a GPU, unless the bins need more.
    /// A CPU has several only up to this many bins, while they all fit its first-level cache.
    std::size_t most_copied_bins = 0;
    std::size_t table_alignment = 0;  ///< In counters, so that no two tables share a cache line.
    std::size_t least_chunk = 0;      ///< The samples that make a CPU's item worth its start.
  } histogram;

  /// `group_by` and `reduce_by_index`.
  struct Groups {
    std::size_t most_lanes = 0;
    std::size_t first_try_keys = 0;    ///< On a CPU. A table for so many costs next to nothing.
    std::size_t most_unestimated = 0;  ///< Up to so many rows, a table has room for them all.

    /// On a GPU, with few keys: the largest group, which shrinks until it has room for
    /// `least_few_keys`; the rows that are sampled; and the bytes of those that an item loads at
    /// once.
    std::size_t few_group = 0;
    std::size_t least_few_keys = 0;
    std::size_t samples = 0;
    std::size_t few_held_bytes = 0;
    std::size_t few_groups_per_unit = 0;
    /// With many keys.
    std::size_t atomic_group = 0;
    std::size_t atomic_lanes = 0;
    std::size_t atomic_groups_per_unit = 0;
    std::size_t cache_bytes = 0;  ///< If all keys fit. Otherwise a cache takes half as many.
    /// The entries of the cache that a row looks at, in those two cases.
    std::size_t most_tries = 0;
    std::size_t tries_among_many = 0;
    std::size_t most_roomy_slots = 0;  ///< Up to so many, spare slots cost next to nothing.
    std::size_t share = 0;             ///< The slots that an item clears or emits.

    /// On a CPU: the rows that make a table worth its start, those whose slots are fetched
    /// together, the most keys that need no prefetching, and the slots that one item joins.
    std::size_t least_chunk = 0;
    std::size_t batch = 0;
    std::size_t cached_keys = 0;
    std::size_t region = 0;
    /// A CPU mispredicts each collision, so a table has room for a multiple of its keys, as far as
    /// its rows repay that.
    std::size_t room_per_key = 0;
    std::size_t rows_per_spare_key = 0;
  } groups;

  struct ExactSums {
    std::size_t group = 0;
    std::size_t bytes_in_flight = 0;  ///< For a whole group.
    std::size_t most_rows = 0;        ///< The packs that an item loads at once.
    bool loads_ahead = false;         ///< Whether it holds twice as many.
    std::size_t groups_per_unit = 0;
    std::size_t least_chunk = 0;
  } exact_sums;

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
    /// A segment of this length is worth a radix sort of its own.
    std::size_t least_radix_segment = 0;
    /// Of the elements that `top_k` keeps of a line, up to which one item holds them all.
    std::size_t most_inserted_scalars = 0;

    struct GpuRadix {
      std::size_t largest_held = 0;     ///< Larger keys or values are not ordered in local memory.
      std::size_t look_back_tiles = 0;  ///< The earlier tiles that one step of a look-back reads.
      std::size_t groups_per_unit = 0;  ///< In the kernels where a group takes many tiles.
      std::size_t histogram_bytes = 0;  ///< The local memory for copies of its counters.
      std::size_t tile_copies = 0;      ///< The copies of the counters that count tile by tile.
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

/// An entry that kiln-tune measures. Its name is part of the tuning file's format. Each candidate
/// must give right results on every device, cut down to the device's limits.
struct Knob {
  std::string_view name;
  std::string_view work;  ///< What it affects.
  bool gpu;               ///< Whether it is a GPU's or a CPU's.
  std::array<std::size_t, 4> candidates;
  std::size_t& (*entry)(TuningTable&);  ///< Null for the lanes, which are among the traits.
};

std::span<const Knob> knobs();

/// The table of the device's class, with what kiln-tune measured on the device in place.
const TuningTable& tuning_for(const DeviceTraits& device);

}  // namespace kiln::detail
