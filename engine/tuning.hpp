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

  // SECTION reductions

  // SECTION sweeps

  // SECTION segments and axes

  // SECTION histograms

  // SECTION sorts
};

/// The table of the device's class, with what kiln-tune measured on the device in place.
TuningTable tuning_for(const DeviceTraits& device);

}  // namespace kiln::detail
