// The numbers that were tuned for segmented reductions, on NVIDIA's H100 and H200.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// How a GPU shares out segments, by their mean length.
struct SegmentTuning {
  std::size_t shared_length = 32;  ///< From here on, a segment takes a small group, not one item.
  std::size_t long_length = 512;   ///< From here on, it takes a whole one.
  std::size_t long_among_many = 2048;  ///< The same, where small groups would fill the device.
  std::size_t many_per_unit = 16;      ///< The segments for each compute unit that this needs.
  std::size_t small_group = 32;
  std::size_t group = 128;
  std::size_t least_block_bits = 11;
  std::size_t longest_alone = 256;  ///< Among short segments, a longer one takes its item's group.
  std::size_t longest_sum_alone = 160;  ///< The same for a float sum, whose chain must be short.
  std::size_t mixed_length = 128;       ///< Below this, short segments may be left to single items.
  std::size_t mixed_per_unit = 1024;    ///< The segments for each compute unit that this needs.
  std::size_t cpu_sum_stretch = 65;     ///< The floats that a CPU adds in a row: one, and 64 more.

  // For at_once.cl.
  std::size_t piled_items = 256;  ///< Of a work-group that is made of small groups.
  std::size_t most_judges = 32;
  std::size_t most_judged = 64;  ///< The offsets that one item tests.
  std::size_t patience = 10000;  ///< How often a work-group asks for a verdict.
};
inline constexpr SegmentTuning segment_tuning;

}  // namespace kiln::detail
