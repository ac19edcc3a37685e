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

    // SECTION reductions

    // SECTION sweeps

    // SECTION segments and axes

    // SECTION histograms

    // SECTION sorts
};

// Measured on PoCL, or derived from common cache sizes.
constexpr TuningTable cpu_table = {
    .elementwise = {.group = 256, .tallying_groups_per_unit = 2, .tally_bytes = 4 << 20},

    .launch = {.group = 256, .tally_bytes = 8 << 10},

    // SECTION shapes

    // SECTION reductions

    // SECTION sweeps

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

  // SECTION reductions

  // SECTION sweeps

  // SECTION sorts

  return table;
}

}  // namespace kiln::detail
