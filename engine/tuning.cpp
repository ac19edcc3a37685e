// The tuning table: one column for each class of device.
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

// Measured on NVIDIA's H100 and H200.
constexpr TuningTable gpu_table = {
    .elementwise = {.group = 256,
                    .doubled_from = 1 << 17,
                    .tallying_groups_per_unit = 12,
                    .tally_bytes = 32 << 10},

    .launch = {.group = 256, .group_width = 64, .tally_bytes = 8 << 10},

    .tiles = {.group = 256, .span = 128, .bytes_per_item = 64, .most_depth = 16, .most_item_size = 1000,
     .least_rows_per_depth = 4, .batch = 4, .most_batch_size = 800, .transposed_bytes = 16384, .most_transposed = 4096, .thin_side = 16, .most_cover = 4},
    .blocks = {.most_depth = 4, .most_size = 5000, .least_per_axis = 8, .least_per_unit = 2048, .deep_span = 32, .flat_span = 256, .least_box_per_border = 3, .most_cover = 2},

    // SECTION reductions

    // SECTION sweeps

    .segments = {.small_group = 32, .group = 128, .shared_length = 32, .long_length = 512, .long_among_many = 2048, .many_per_unit = 16,
      .mixed_length = 128, .mixed_per_unit = 1024, .longest_alone = 256, .longest_sum_alone = 160, .least_block_bits = 11,
      .stretch = 8, .narrow_stretch = 16, .level_bits = 5, .sum_stretch_alone = 65, .stacked_items = 256, .most_checkers = 32, .most_checked = 64, .most_polls = 10000},
    .axes = {.group = 256, .most_neighbours = 64, .groups_per_unit = 8, .scan_groups_per_unit = 4, .least_share = 32, .pack = 4, .most_packed_bytes = 8, .sector = 8, .least_loads = 4,
      .bytes_in_flight = 32, .most_in_flight = 8, .most_packs_in_flight = 4},

    .histogram = {.group = 512, .loads_in_flight = 4, .groups_per_unit = 4, .copies = 32, .local_words = 257 * 32},

    // SECTION sorts
};

// Measured on PoCL, or derived from common cache sizes.
constexpr TuningTable cpu_table = {
    .elementwise = {.group = 256, .tallying_groups_per_unit = 2, .tally_bytes = 4 << 20},

    .launch = {.group = 256, .tally_bytes = 8 << 10},

    .tiles = {.band_bytes = 64, .thin_side = 16, .least_aligned_packs = 64, .most_cover = 4, .least_plane = 128},
    .blocks = {},

    // SECTION reductions

    // SECTION sweeps

    .segments = {.longest_alone = 256, .longest_sum_alone = 160, .least_block_bits = 11, .groups_per_unit = 16, .sum_stretch_alone = 65},
    .axes = {.groups_per_unit = 4, .scan_groups_per_unit = 1, .least_share = 32, .bytes_in_flight = 32, .most_in_flight = 8, .block_bytes = 65536, .least_chunk = 1 << 15, .longest_chain = 64},

    .histogram = {.copies = 4, .most_copied_bins = 1024, .table_alignment = 16, .least_chunk = 32768},

    // SECTION sorts
};

// A simulator runs the GPU's forms to find races, and takes very long over large tiles.
constexpr TuningTable simulator_table = [] {
  TuningTable table = gpu_table;
  // SECTION sorts
  return table;
}();

}  // namespace

TuningTable tuning_for(const DeviceTraits& device) {
  TuningTable table = !device.gpu ? cpu_table : device.simulated ? simulator_table : gpu_table;
  const auto measured = [&](Knob knob, std::size_t& entry) {
    entry = device.tuning.value(knob, entry);
  };
  measured(Knob::transform_group, table.elementwise.group);

  // SECTION reductions

  // SECTION sweeps

  // SECTION sorts

  return table;
}

}  // namespace kiln::detail
