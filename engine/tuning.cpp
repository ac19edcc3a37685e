// The tuning table: one column for each class of device.
#include "engine/tuning.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/primitives/primitives.hpp"

namespace kiln::detail {
namespace {

// Measured on NVIDIA's H100 and H200.
constexpr TuningTable gpu_table = {
    .elementwise = {.group = 256,
                    .doubled_from = 1 << 17,
                    .tallying_groups_per_unit = 12,
                    .tally_bytes = 32 << 10},

    .speed = {.operations_per_unit = 8e10, .build_seconds = 0.1},
    .launch = {.group = 256, .group_width = 64, .tally_bytes = 8 << 10},

    .tiles = {.group = 256,
              .span = 128,
              .most_without_interior = 1024,
              .bytes_per_item = 64,
              .most_depth = 16,
              .most_item_size = 1000,
              .least_rows_per_depth = 4,
              .batch = 4,
              .most_batch_size = 800,
              .transposed_bytes = 16384,
              .most_transposed = 4096,
              .thin_side = 16,
              .most_cover = 4},
    .blocks = {.most_depth = 4,
               .most_size = 5000,
               .least_per_axis = 8,
               .least_per_unit = 2048,
               .deep_span = 32,
               .flat_span = 256,
               .least_box_per_border = 3,
               .most_cover = 2},

    .reduce = {.group = 512,
               .groups_per_unit = 4,
               .heavy_waves = 16,
               .held_bytes = 64,
               .least_unroll = 2,
               .most_unroll = 4},
    .find = {.group = 256,
             .packs_in_flight = 4,
             .elements_in_flight = 8,
             .tiles_per_group = 4,
             .groups_per_unit = 16},

    .sweep = {.scan = {.group = 256, .registers = 44, .prefetch_bytes = 3 << 19},
              .compaction = {.group = 256, .registers = 40, .prefetch_bytes = 3 << 19},
              .reduce_by_key = {.group = 256, .registers = 48, .double_packs = true},
              .scan_by_key = {.group = 256, .registers = 48},
              .max_registers = 64,
              .wide_max_registers = 80,
              .most_limited_input = 48,
              .near_batches = 3,
              .pause_ns = 1000,
              .most_peeks = 64,
              .most_polls = 64,
              .least_prefetched_bytes = 48 << 20,
              .chunks_per_unit = 4},

    .segments = {.small_group = 32,
                 .group = 128,
                 .shared_length = 32,
                 .long_length = 512,
                 .long_among_many = 2048,
                 .many_per_unit = 16,
                 .least_balanced_length = 8,
                 .most_balanced_length = 128,
                 .least_balanced_per_unit = 4096,
                 .balanced_items = 15,
                 .search_ways = 4,
                 .longest_alone = 256,
                 .longest_sum_alone = 160,
                 .least_block_bits = 11,
                 .stretch = 8,
                 .narrow_stretch = 16,
                 .level_bits = 5,
                 .sum_stretch_alone = 65,
                 .stacked_items = 256,
                 .most_checkers = 32,
                 .most_checked = 64,
                 .most_polls = 10000},
    .axes = {.group = 256,
             .most_neighbours = 64,
             .groups_per_unit = 8,
             .scan_groups_per_unit = 4,
             .least_share = 32,
             .pack = 4,
             .most_packed_bytes = 8,
             .sector = 8,
             .least_loads = 4,
             .bytes_in_flight = 32,
             .most_in_flight = 8,
             .most_packs_in_flight = 4},
    .contractions = {.least_pairs = 1 << 18,
                     .least_span = 128,
                     .chain = 128,
                     .product_chain = 1 << 14,
                     .tiles = {{{16, 8, 8, 16},
                                {32, 16, 4, 8},
                                {16, 16, 8, 8},
                                {16, 8, 8, 8},
                                {8, 16, 8, 8},
                                {8, 16, 8, 4},
                                {16, 8, 8, 4},
                                {8, 16, 4, 8},
                                {32, 4, 4, 4},
                                {8, 32, 2, 4},
                                {64, 2, 2, 4},
                                {1, 128, 16, 2},
                                {8, 8, 4, 4},
                                {8, 4, 2, 4}}},
                     .total_bytes = 512,
                     .staged_bytes = 64,
                     .busy_items = 512,
                     .most_unrolled = 3200,
                     .max_registers = 128,
                     .least_piped = 1 << 26,
                     .least_piped_side = 48,
                     .least_prepared = 1 << 30,
                     .least_prepared_uses = 256},

    .fusion = {.small_elements = 4096,
               .small_work = 1 << 20,
               .step_group = 512,
               .least_folded_width = 32,
               .block_group = 256,
               .block_groups_per_unit = 64,
               .block_depth = 4,
               .row_group = 256,
               .most_row_team = 1024,
               .row_share = 16,
               .most_kept_bytes = 128,
               .least_row_items = 512,
               .short_row = 1 << 14,
               .longest_row = 1 << 20},

    .histogram = {.group = 512,
                  .loads_in_flight = 4,
                  .groups_per_unit = 4,
                  .copies = 32,
                  .local_words = 257 * 32},

    .groups = {.most_lanes = 4,
               .most_unestimated = 1 << 16,
               .few_group = 256,
               .least_few_keys = 8,
               .samples = 1024,
               .few_held_bytes = 96,
               .few_groups_per_unit = 16,
               .atomic_group = 256,
               .atomic_lanes = 2,
               .atomic_groups_per_unit = 24,
               .cache_bytes = 32 << 10,
               .most_tries = 8,
               .tries_among_many = 2,
               .most_roomy_slots = 1 << 19,
               .share = 4},
    .exact_sums = {.group = 256,
                   .bytes_in_flight = 16 << 10,
                   .most_rows = 8,
                   .loads_ahead = true,
                   .groups_per_unit = 6,
                   .least_chunk = 1 << 14},

    // The first two rows of tiles were measured with 2^28 elements, and the others scaled.
    .sorts = {.tiles = {{{4, {256, 36, 80}, {384, 21, 80}, {256, 17, 48}, {256, 11, 40}},
                         {8, {256, 18, 80}, {256, 18, 80}, {256, 9}, {256, 9}},
                         {16, {256, 9, 80}, {256, 9, 80}, {256, 5}, {256, 5}},
                         {32, {256, 12, 80}, {256, 12, 80}, {256, 3}, {256, 3}},
                         {0, {256, 12, 80}, {256, 12, 80}, {256, 1}, {256, 1}}}},
              .merged_tiles = 4,
              .least_radix_segment = 1 << 22,
              .gpu_radix = {.largest_held = 16,
                            .look_back_tiles = 4,
                            .groups_per_unit = 4,
                            .histogram_bytes = 32 << 10,
                            .tile_copies = 2,
                            .narrow_loads = 16,
                            .wide_loads = 8,
                            .most_conflicts = 8},
              .gpu_merge = {.split_group = 64,
                            .few_tiles_per_unit = 16,
                            .few_tiles_group = 8,
                            .few_tiles_ways = 8,
                            .fused_tiles_per_unit = 16,
                            .fused_ways = 32}},
};

// Measured on PoCL, or derived from common cache sizes.
constexpr TuningTable cpu_table = {
    .elementwise = {.group = 256, .tallying_groups_per_unit = 2, .tally_bytes = 4 << 20},

    .speed = {.operations_per_unit = 4e9, .build_seconds = 0.5},
    .launch = {.group = 256, .tally_bytes = 8 << 10},

    .tiles = {.band_bytes = 64,
              .thin_side = 16,
              .least_aligned_packs = 64,
              .most_cover = 4,
              .least_plane = 128},
    .blocks = {},

    .reduce = {},
    .find = {.packs_in_flight = 4, .elements_in_flight = 4},

    .sweep = {.chunks_per_unit = 1, .tile_bytes = 8192, .least_packs = 32, .least_chunk = 32768},

    .segments = {.longest_alone = 256,
                 .longest_sum_alone = 160,
                 .least_block_bits = 11,
                 .groups_per_unit = 16,
                 .sum_stretch_alone = 65},
    .axes = {.groups_per_unit = 4,
             .scan_groups_per_unit = 1,
             .least_share = 32,
             .bytes_in_flight = 32,
             .most_in_flight = 8,
             .block_bytes = 65536,
             .least_chunk = 1 << 15,
             .longest_chain = 64},
    .contractions = {.least_pairs = 1 << 18,
                     .least_span = 1024,
                     .chain = 128,
                     .product_chain = 1 << 14,
                     .block_depth = 128,
                     .tile_side = 256,
                     .tiles_per_unit = 4},

    .fusion = {.small_elements = 1 << 17,
               .small_work = 1 << 22,
               .least_folded_width = 32,
               .short_row = 1 << 15,
               .longest_row = 1 << 20},

    .histogram = {.copies = 4,
                  .most_copied_bins = 1024,
                  .table_alignment = 16,
                  .least_chunk = 32768},

    .groups = {.most_lanes = 16,
               .first_try_keys = 1 << 13,
               .most_unestimated = 1 << 15,
               .least_chunk = 1 << 15,
               .batch = 64,
               .cached_keys = 1 << 14,
               .region = 1 << 13,
               .room_per_key = 4,
               .rows_per_spare_key = 8},
    .exact_sums = {.group = 1, .most_rows = 1, .groups_per_unit = 4, .least_chunk = 1 << 14},

    .sorts = {.least_radix_segment = 1 << 15,
              .most_inserted_scalars = 32,
              .cpu_radix = {.cache_bytes = 1 << 20,
                            .insertion_keys = 24,
                            .digit_bits = 12,
                            .spare_bits = 4,
                            .block_keys = 128,
                            .batch_keys = 8,
                            .partitioned_from = 1 << 16,
                            .bins = 8192,
                            .samples_per_bucket = 16,
                            .buckets_per_cache = 8,
                            .least_buckets_per_unit = 8,
                            .most_buckets = 512,
                            .least_chunk = 1 << 14,
                            .chunks_per_unit = 4},
              .cpu_merge = {.tile_bytes = 64 << 10, .least_tile = 64, .first_run = 4}},
};

// The sorts of a GPU that runs them without warp instructions.
constexpr TuningTable::Sorts portable_sorts = [] {
  TuningTable::Sorts sorts = gpu_table.sorts;
  sorts.tiles = {{{4, {256, 13}, {256, 11}, {256, 7}, {256, 7}},
                  {8, {256, 9}, {256, 9}, {256, 7}, {256, 7}},
                  {16, {256, 5}, {256, 5}, {256, 5}, {256, 5}},
                  {32, {256, 11}, {256, 11}, {256, 3}, {256, 3}},
                  {0, {256, 11}, {256, 11}, {256, 1}, {256, 1}}}};
  sorts.merged_tiles = 1;
  sorts.gpu_radix.most_conflicts = 0;
  sorts.gpu_radix.groups_per_unit = 16;
  sorts.gpu_merge.few_tiles_per_unit = 0;
  sorts.gpu_merge.few_tiles_ways = 2;
  return sorts;
}();

// Measured on an H200 that was given no warp instructions and no promise of progress. Many GPUs
// have groups of at most 256.
constexpr TuningTable portable_table = [] {
  TuningTable table = gpu_table;
  table.reduce.group = table.histogram.group = table.fusion.step_group = 256;
  table.reduce.groups_per_unit = table.histogram.groups_per_unit = 8;
  table.sweep.scan = {.group = 256, .registers = 48};
  table.sweep.compaction = {.group = 256, .registers = 32};
  table.contractions.total_bytes = 256;
  table.segments.balanced_items = 11;
  table.sorts = portable_sorts;
  return table;
}();

// Not measured, but held to what AMD's and Intel's compilers fit into few registers.
constexpr TuningTable lean_table = [] {
  TuningTable table = portable_table;
  table.contractions.total_bytes = 128;
  table.contractions.staged_bytes = 32;
  table.contractions.most_unrolled = 64;
  table.groups.few_held_bytes = 32;
  table.exact_sums.most_rows = 2;
  table.exact_sums.loads_ahead = false;
  table.sweep.scan = {.group = 256, .registers = 12};
  table.sweep.compaction = {.group = 256, .registers = 16};
  table.sweep.reduce_by_key = table.sweep.scan_by_key = {.group = 256, .registers = 16};
  table.sorts.tiles = {{{4, {256, 9}, {256, 5}, {256, 7}, {256, 7}},
                        {8, {256, 7}, {256, 5}, {256, 7}, {256, 7}},
                        {16, {256, 5}, {256, 5}, {256, 3}, {256, 3}},
                        {0, {256, 9}, {256, 9}, {256, 1}, {256, 1}}}};
  return table;
}();

// A simulator runs the GPU's forms to find races, and takes very long over large tiles.
constexpr TuningTable simulator_table = [] {
  TuningTable table = gpu_table;
  table.contractions.least_pairs = 1 << 10;
  table.contractions.least_prepared = 1 << 15;
  table.contractions.least_prepared_uses = 8;
  table.tiles.most_without_interior = 0;
  table.groups.few_group = table.groups.atomic_group = table.exact_sums.group = 64;
  table.groups.most_unestimated = 1 << 10;
  // Its race detector would report a plain load of a status word.
  table.sweep.most_peeks = 0;
  table.sweep.most_polls = 1;
  table.fusion.small_elements = 256;
  table.fusion.step_group = table.fusion.most_row_team = 64;
  table.fusion.block_group = table.fusion.row_group = 64;
  table.sorts = portable_sorts;
  table.sorts.gpu_radix.most_conflicts = gpu_table.sorts.gpu_radix.most_conflicts;
  return table;
}();

#define KILN_ENTRY(path) [](TuningTable& table) -> std::size_t& { return table.path; }

// kiln-tune sorts and merges four-byte keys without values.
constexpr Knob all_knobs[] = {
    {lanes_choice, "transform", false, lanes_candidates, nullptr},
    {"transform_group", "transform", true, {64, 128, 256, 512}, KILN_ENTRY(elementwise.group)},
    {"sort_group", "sort", true, {128, 256, 384, 512}, KILN_ENTRY(sorts.tiles[0].radix_keys.group)},
    {"sort_items", "sort", true, {12, 20, 28, 36}, KILN_ENTRY(sorts.tiles[0].radix_keys.items)},
    {"sort_buckets",
     "sort",
     false,
     {256, 512, 1024, 2048},
     KILN_ENTRY(sorts.cpu_radix.most_buckets)},
    {"merge_items", "merge", true, {7, 11, 15, 17}, KILN_ENTRY(sorts.tiles[0].merge_keys.items)},
    {"reduce_group", "reduce", true, {128, 256, 512, 1024}, KILN_ENTRY(reduce.group)},
    {"reduce_groups_per_unit", "reduce", true, {2, 4, 8, 16}, KILN_ENTRY(reduce.groups_per_unit)},
    {"reduce_unroll", "reduce", true, {1, 2, 4, 8}, KILN_ENTRY(reduce.unroll)},
    {"scan_group", "scan", true, {64, 128, 256, 512}, KILN_ENTRY(sweep.scan.group)},
    {"scan_registers", "scan", true, {16, 24, 32, 64}, KILN_ENTRY(sweep.scan.registers)},
    {"compaction_group",
     "compaction",
     true,
     {64, 128, 256, 512},
     KILN_ENTRY(sweep.compaction.group)},
    {"compaction_registers",
     "compaction",
     true,
     {16, 32, 48, 64},
     KILN_ENTRY(sweep.compaction.registers)},
};

#undef KILN_ENTRY

using Tuned = std::map<std::pair<const TuningTable*, Tuning>, TuningTable>;

const Tuned::value_type& tuned_table(const TuningTable& plain, const Tuning& tuning) {
  static std::mutex mutex;
  static Tuned& tables = *new Tuned;
  const std::lock_guard lock(mutex);
  const auto [entry, added] = tables.try_emplace({&plain, tuning}, plain);
  for (const auto& [name, choice] : added ? tuning : Tuning{}) {
    const Knob* const knob = std::ranges::find(all_knobs, name, &Knob::name);
    if (knob == std::end(all_knobs) || knob->entry == nullptr) continue;
    if (std::ranges::count(knob->candidates, choice) != 0) knob->entry(entry->second) = choice;
  }
  return *entry;
}

}  // namespace

std::span<const Knob> knobs() { return all_knobs; }

const TuningTable& tuning_for(const DeviceTraits& device) {
  const TuningTable& plain = !device.gpu                ? cpu_table
                             : device.simulated         ? simulator_table
                             : has_native_warps(device) ? gpu_table
                             : device.few_registers     ? lean_table
                                                        : portable_table;
  if (device.tuning.empty()) return plain;
  // Each call asks, and nearly always for the same device as the one before.
  static constinit thread_local const Tuned::value_type* last = nullptr;
  if (last == nullptr || last->first.first != &plain || last->first.second != device.tuning)
    last = &tuned_table(plain, device.tuning);
  return last->second;
}

}  // namespace kiln::detail
