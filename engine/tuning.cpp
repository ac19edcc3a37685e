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

    // SECTION shapes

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
              .least_prefetched_bytes = 48 << 20,
              .chunks_per_unit = 4},

    // SECTION segments and axes

    // SECTION histograms

    // SECTION sorts
};

// Measured on PoCL, or derived from common cache sizes.
constexpr TuningTable cpu_table = {
    .elementwise = {.group = 256, .tallying_groups_per_unit = 2, .tally_bytes = 4 << 20},

    .launch = {.group = 256, .tally_bytes = 8 << 10},

    // SECTION shapes

    .reduce = {},
    .find = {.packs_in_flight = 4, .elements_in_flight = 4},

    .sweep = {.chunks_per_unit = 1, .tile_bytes = 8192, .least_packs = 32, .least_chunk = 32768},

    // SECTION segments and axes

    // SECTION histograms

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

  measured(Knob::reduce_group, table.reduce.group);
  measured(Knob::reduce_groups_per_unit, table.reduce.groups_per_unit);
  measured(Knob::reduce_unroll, table.reduce.unroll);

  measured(Knob::scan_group, table.sweep.scan.group);
  measured(Knob::scan_registers, table.sweep.scan.registers);
  measured(Knob::compaction_group, table.sweep.compaction.group);
  measured(Knob::compaction_registers, table.sweep.compaction.registers);

  // SECTION sorts

  return table;
}

}  // namespace kiln::detail
