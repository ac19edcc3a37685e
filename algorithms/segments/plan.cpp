// Plans a segmented reduction.
#include "algorithms/segments/plan.hpp"

#include <algorithm>
#include <bit>
#include <embedded/algorithms/segments/common.hpp>
#include <embedded/algorithms/segments/gpu_balanced.hpp>
#include <embedded/algorithms/segments/gpu_flagged.hpp>
#include <embedded/algorithms/segments/gpu_single_pass.hpp>

#include "algorithms/fold/operator.hpp"
#include "engine/chunks.hpp"
#include "engine/made_types.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

using SegmentTuning = TuningTable::Segments;

// Grids stay well below the size at which drivers have failed.
constexpr std::size_t max_segment_groups = std::size_t{1} << 20;
// Any length suits a lone item that sums no floats.
constexpr std::size_t unlimited_stretch = 1024;

constexpr Operator flagged_join("Flagged", "join_flagged(KILN_ARGS a, b)", "_flagged");

// A long segment costs its owner up to two blocks of values and its blocks' totals, which is least
// when a block is about the root of the size. In a serial fold, no segment holds a block.
std::uint32_t block_bits_for(std::size_t n, FoldOrder order, const SegmentTuning& tuning) {
  if (order == FoldOrder::serial) return 62;
  return std::max<std::size_t>(std::bit_width(n) / 2, tuning.least_block_bits);
}

SegmentShape segment_shape(std::size_t n, std::size_t segments, const Type& accumulator,
                           FoldOrder order, const DeviceTraits& device) {
  const SegmentTuning tuning = tuning_for(device).segments;
  SegmentShape shape = {.longest_alone = tuning.longest_alone,
                        .block_bits = block_bits_for(n, order, tuning),
                        .most_groups = device.gpu ? max_segment_groups
                                                  : tuning.groups_per_unit * device.compute_units};
  if (!device.gpu || order == FoldOrder::serial) return shape;
  const std::size_t length = n / segments;
  const bool shared = length >= tuning.shared_length;
  const bool many = segments >= device.compute_units * tuning.many_per_unit;
  const bool small = shared && length < (many ? tuning.long_among_many : tuning.long_length);
  const std::size_t fitting = device.local_memory_bytes / 2 / (accumulator.size + 4);
  // A middling mean may hide many short segments and a few long ones.
  if (length >= tuning.least_balanced_length && length < tuning.most_balanced_length &&
      n >= device.compute_units * tuning.least_balanced_per_unit) {
    shape.group = group_for(device, tuning.group);
    // Beside its values, an item has a carry, a word of flags and room in a scan.
    const std::size_t room = tile_memory(device) / 2 / shape.group / (accumulator.size + 2);
    if (room > 4) {
      shape.items = (std::min(room - 2, tuning.balanced_items) - 1) | 1;
      return shape;
    }
  }
  shape.group = group_for(device, std::min(small ? tuning.small_group : tuning.group, fitting));
  shape.together = shared;
  shape.single_pass = shape.together && device.mailbox && device.int64_atomics;
  // Only a commutative fold takes equally many barriers in each row.
  if (small && order == FoldOrder::any && rows_can_be_groups(device)) {
    const std::size_t items = group_for(device, std::min(tuning.stacked_items, fitting));
    shape.rows = std::max<std::size_t>(items / shape.group, 1);
  }
  return shape;
}

// How many values an item folds at a time.
std::size_t stretch_for(const SegmentShape& shape, const Type& accumulator, bool sums,
                        const SegmentTuning& tuning) {
  if (shape.group == 1) return sums ? tuning.sum_stretch_alone : unlimited_stretch;
  return shape.together && shape.rows > 1 && accumulator.size <= 4 ? tuning.narrow_stretch
                                                                   : tuning.stretch;
}

}  // namespace

SegmentCall::SegmentCall(const Trace& hooks, std::size_t n, std::size_t segments,
                         const Type& accumulator, FoldOrder order, const DeviceTraits& device,
                         CallSite site)
    : Call(hooks, {.name = "segmented_reduce",
                   .sources = {},
                   .hooks = {"offset", "load", "combine", "initial", "store"},
                   .types = {{"Acc", &accumulator}, {"Findings", &type_of<OffsetFindings>()}},
                   .work = n,
                   .site = site}),
      device_(device),
      n_(n),
      segments_(segments),
      accumulator_bytes_(accumulator.size),
      shape_(segment_shape(n, segments, accumulator, order, device)) {
  const SegmentTuning tuning = tuning_for(device).segments;
  const bool sums = order != FoldOrder::serial && sums_floats(trace);
  const std::size_t stretch = stretch_for(shape_, accumulator, sums, tuning);
  const std::size_t alone =
      std::min(shape_.longest_alone, sums ? tuning.longest_sum_alone : SIZE_MAX);
  Skeleton& skeleton = skeletons.front();
  skeleton.constants = {{"GROUP", shape_.group},
                        {"ROWS", shape_.rows},
                        {"TOGETHER", shape_.together},
                        {"BALANCED", shape_.items != 0},
                        {"COMMUTATIVE", order == FoldOrder::any},
                        {"STRETCH", stretch},
                        {"LONGEST_ALONE", alone},
                        {"MOST_POLLS", device.group_progress ? tuning.most_polls : 0},
                        {"BAD_OFFSET", bad_offset},
                        {"LONG_SEGMENT", long_segment}};
  const std::size_t block = std::size_t{1}
                            << block_bits_for(accurate_count, FoldOrder::any, tuning);
  add_collectives(skeleton);
  add_cascade(skeleton, sums,
              shape_.group == 1 ? cpu_cascade
                                : gpu_cascade(block / stretch / shape_.group, tuning.level_bits));
  add_stretch(skeleton);
  skeleton.sources.push_back(embedded::segments_common);
  if (shape_.items != 0) {
    const Type& flagged =
        record_of("Flagged", {{"value", &accumulator}, {"starts", &type_of<std::uint32_t>()}});
    skeleton.types.push_back({"Flagged", &flagged});
    skeleton.constants.emplace_back("ITEMS", shape_.items);
    skeleton.constants.emplace_back("WAYS", tuning.search_ways);
    add_compiler_hints(skeleton, device);
    skeleton.sources.push_back(embedded::segments_gpu_flagged);
    add_collectives(skeleton, flagged_join);
    skeleton.sources.push_back(embedded::segments_gpu_balanced);
  }
  if (!shape_.single_pass) return;
  add_device_sync(skeleton);
  add_mailbox(skeleton);
  skeleton.sources.push_back(embedded::segments_gpu_single_pass);
}

MemoryId SegmentCall::add_single_pass(std::uint64_t token) {
  if (!shape_.single_pass) return {};
  const SegmentTuning tuning = tuning_for(device_).segments;
  const std::size_t offsets = segments_ + 1;
  const std::size_t items = shape_.group * shape_.rows;
  const std::size_t checkers = std::min({divide_up(offsets, items), tuning.most_checkers, items});
  const std::size_t share = divide_up(offsets, checkers);
  if (share > items * tuning.most_checked) return {};
  const MemoryId flags = scratch(sizeof(std::uint32_t));
  Step& step =
      launch("reduce_in_one_pass", checkers + divide_up(segments_, shape_.rows), shape_.group, n_,
             Word32(segments_), Word32(shape_.block_bits), Word32(checkers), Word32(share),
             workspace("segments"), token, flags, Posted{flags, sizeof(std::uint32_t)});
  step.dimensions = 2;
  step.global[1] = step.group[1] = shape_.rows;
  step.bytes_moved = streamed_bytes(trace);
  return flags;
}

MemoryId SegmentCall::add_check() {
  const std::size_t share = divide_up(segments_ + 1, shape_.most_groups * shape_.group);
  const MemoryId findings = scratch(sizeof(OffsetFindings));
  launch("clear_findings", 1, 1, findings);
  launch("check_offsets", divide_up(segments_ + 1, shape_.group * share), shape_.group, n_,
         segments_, share, Word32(shape_.block_bits), findings);
  return findings;
}

void SegmentCall::add_balanced_reduction() {
  const std::size_t group = shape_.group;
  const std::size_t tiles = divide_up(n_ + segments_, group * shape_.items);
  const MemoryId ended = scratch((tiles + 1) * sizeof(std::int64_t));
  const MemoryId heads = scratch(tiles * accumulator_bytes_);
  const MemoryId tails = scratch(tiles * accumulator_bytes_);
  launch("find_tiles", divide_up(tiles + 1, group), group, n_, segments_, tiles, ended);
  launch("reduce_tiles", tiles, group, n_, segments_, ended, heads, tails).bytes_moved =
      streamed_bytes(trace);
  launch("join_tiles", divide_up(tiles, group), group, n_, segments_, tiles, ended, heads, tails);
}

void SegmentCall::add_reduction(bool any_long, bool only_long) {
  if (shape_.items != 0) return add_balanced_reduction();
  const std::size_t blocks = any_long ? n_ >> shape_.block_bits : 0;
  const MemoryId totals = scratch(blocks * accumulator_bytes_);
  if (totals)
    launch("reduce_blocks", blocks, shape_.group, segments_, Word32(shape_.block_bits), totals);
  const std::size_t owners = shape_.together ? 1 : shape_.group;
  const std::size_t share = divide_up(segments_, shape_.most_groups * owners);
  Step& step = launch("reduce_segments", divide_up(segments_, share * owners), shape_.group, n_,
                      segments_, share, Word32(shape_.block_bits), totals, Word32(only_long));
  if (!only_long) step.bytes_moved = streamed_bytes(trace);
}

}  // namespace kiln::detail
