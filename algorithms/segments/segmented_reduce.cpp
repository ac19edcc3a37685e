// Launches a segmented reduction.
#include <kiln/algorithms/segmented_reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <embedded/algorithms/segments/at_once.hpp>
#include <embedded/algorithms/segments/reduce.hpp>
#include <optional>

#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/segments/tuning.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "runtime/exec/mailbox.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// Grids stay well below the size at which drivers have failed.
constexpr std::size_t max_segment_groups = std::size_t{1} << 20;

// What the kernel check_offsets fills.
struct OffsetFindings {
  std::uint32_t any_bad, any_long;
  std::int64_t bad;
};

// The verdicts of judge_offset.
constexpr std::uint32_t offset_bad = 1, offset_long = 2;

// Who reduces a segment.
struct SegmentShape {
  std::size_t group = 1;
  bool together = false;  // Whether each segment takes a group.
  std::size_t longest_alone = segment_tuning.longest_alone;
  std::size_t pile = 1;  // See at_once.cl.
};

SegmentShape segment_shape(const DeviceTraits& device, std::size_t n, std::size_t segments,
                           const Type& accumulator, FoldOrder order) {
  if (!device.gpu || order == FoldOrder::serial) return {};
  const std::size_t length = n / segments;
  const bool shared = length >= segment_tuning.shared_length;
  const bool many = segments >= device.compute_units * segment_tuning.many_per_unit;
  const bool small =
      shared && length < (many ? segment_tuning.long_among_many : segment_tuning.long_length);
  // A middling mean may hide many short segments. If there are enough to fill the device, a group
  // takes one for each item, and shares only the long ones.
  const bool mixed = small && length < segment_tuning.mixed_length &&
                     segments >= device.compute_units * segment_tuning.mixed_per_unit;
  const std::size_t wanted = small ? segment_tuning.small_group : segment_tuning.group;
  const std::size_t fitting = device.local_memory_bytes / 2 / (accumulator.size + 4);
  const std::size_t group = group_for(device, std::min(wanted, fitting));
  // Rows need equally many barriers, and sub-groups number their items across rows.
  const bool piles =
      small && order == FoldOrder::any && device.group_form != DeviceTraits::GroupForm::sub_groups;
  const std::size_t piled = group_for(device, std::min(segment_tuning.piled_items, fitting));
  return {.group = group,
          .together = shared && !mixed,
          .longest_alone = mixed ? segment_tuning.shared_length : segment_tuning.longest_alone,
          .pile = piles ? std::max<std::size_t>(piled / group, 1) : 1};
}

// A long segment costs its owner up to two blocks of values and its blocks' totals, which is least
// when a block is about the root of the size. In a serial fold, no segment holds a block.
std::uint32_t block_bits_for(std::size_t n, FoldOrder order) {
  if (order == FoldOrder::serial) return 62;
  return std::max<std::size_t>(std::bit_width(n) / 2, segment_tuning.least_block_bits);
}

class SegmentedReduction {
 public:
  SegmentedReduction(const Executor& executor, Trace& trace, std::size_t n, std::size_t segments,
                     const Type& accumulator, FoldOrder order, CallSite site)
      : executor_(executor),
        device_(traits_of(executor)),
        n_(n),
        segments_(segments),
        accumulator_(accumulator),
        shape_(segment_shape(device_, n, segments, accumulator, order)),
        block_bits_(block_bits_for(n, order)),
        most_groups_(device_.gpu ? max_segment_groups : 16 * device_.compute_units),
        program_(executor, trace, skeleton(trace, order, site)),
        bytes_moved_(streamed_bytes(trace)) {}

  // Tests the offsets and, if none is bad, reduces all but the long segments. Waits only for the
  // verdict, and gives none where that cannot be done in one launch.
  std::optional<std::uint32_t> try_at_once() {
    const std::size_t offsets = segments_ + 1;
    const std::size_t items = shape_.group * shape_.pile;
    const std::size_t judges =
        std::min({divide_up(offsets, items), segment_tuning.most_judges, items});
    const std::size_t groups = judges + divide_up(segments_, shape_.pile);
    const std::size_t share = divide_up(offsets, judges);
    if (!can_judge() || share > items * segment_tuning.most_judged) return {};
    const Message message = mailbox_of(executor_).reserve(sizeof(std::uint32_t));
    if (!message) return {};
    program_.moves(bytes_moved_);
    const Launch launch = {"reduce_at_once",
                           2,
                           {groups * shape_.group, shape_.pile, 1},
                           {shape_.group, shape_.pile, 1}};
    program_.run(launch, n_, static_cast<int>(segments_), block_bits_, static_cast<int>(judges),
                 static_cast<int>(share), workspace(executor_, "segments"), message.mailbox,
                 message.sequence);
    std::uint32_t verdict = 0;
    if (!mailbox_of(executor_).collect(message, &verdict, sizeof verdict)) return {};
    return verdict;
  }

  // Throws for a bad offset, and returns whether a segment holds a whole block.
  bool check_offsets() {
    const std::size_t share = divide_up(segments_ + 1, most_groups_ * shape_.group);
    OffsetFindings found = {};
    const StorageHandle findings = allocate(executor_, sizeof found);
    program_.run("clear_findings", 1, 1, findings);
    program_.run("check_offsets", divide_up(segments_ + 1, shape_.group * share), shape_.group, n_,
                 segments_, share, block_bits_, findings);
    read_bytes(*findings, 0, &found, sizeof found);
    if (found.any_bad == 0) return found.any_long != 0;
    throw UsageError(fmt::format(
        "segmented_reduce needs offsets that never descend and lie within its {} values, "
        "but offset {} does not.",
        n_, found.bad));
  }

  void reduce(bool any_long, bool only_long) {
    const std::size_t blocks = any_long ? n_ >> block_bits_ : 0;
    const StorageHandle totals = allocate(executor_, blocks * accumulator_.size);
    program_.run("reduce_blocks", blocks, shape_.group, segments_, block_bits_, totals);
    const std::size_t owners = shape_.together ? 1 : shape_.group;
    const std::size_t share = divide_up(segments_, most_groups_ * owners);
    if (!only_long) program_.moves(bytes_moved_);
    program_.run("reduce_segments", divide_up(segments_, share * owners), shape_.group, n_,
                 segments_, share, block_bits_, totals, std::uint32_t{only_long});
  }

 private:
  [[nodiscard]] bool can_judge() const { return shape_.together && device_.mailbox; }

  // How many values an item folds at a time.
  [[nodiscard]] std::size_t stretch_for(bool sums) const {
    if (shape_.group == 1) return sums ? segment_tuning.cpu_sum_stretch : 1024;
    return shape_.together && shape_.pile > 1 && accumulator_.size <= 4 ? 16 : 8;
  }

  [[nodiscard]] Skeleton skeleton(const Trace& trace, FoldOrder order, CallSite site) const {
    const bool sums = order != FoldOrder::serial && sums_floats(trace);
    const std::size_t stretch = stretch_for(sums);
    const std::size_t alone =
        std::min(shape_.longest_alone, sums ? segment_tuning.longest_sum_alone : SIZE_MAX);
    Skeleton all = {
        .name = "segmented_reduce",
        .sources = {},
        .types = {{"Acc", &accumulator_}},
        .constants = {{"GROUP", shape_.group},
                      {"PILE", shape_.pile},
                      {"TOGETHER", shape_.together},
                      {"COMMUTATIVE", order == FoldOrder::any},
                      {"STRETCH", stretch},
                      {"LONGEST_ALONE", alone},
                      {"PATIENCE", device_.group_progress ? segment_tuning.patience : 0}},
        .work = n_,
        .site = site};
    const std::size_t block = std::size_t{1} << block_bits_for(accurate_count, FoldOrder::any);
    add_collectives(all);
    add_cascade(all, sums,
                shape_.group == 1 ? cpu_cascade : gpu_cascade(block / stretch / shape_.group, 5));
    all.sources.push_back(embedded::segments_reduce);
    if (can_judge()) {
      add_mailbox(all);
      all.sources.push_back(embedded::segments_at_once);
    }
    return all;
  }

  const Executor& executor_;
  const DeviceTraits& device_;
  std::size_t n_;
  std::size_t segments_;
  const Type& accumulator_;
  SegmentShape shape_;
  std::uint32_t block_bits_;
  std::size_t most_groups_;
  SkeletonProgram program_;
  std::size_t bytes_moved_;
};

}  // namespace

void run_segmented_reduce(Trace& trace, std::size_t n, std::size_t offsets, std::size_t segments,
                          const Type& accumulator, FoldOrder order, bool check, CallSite site) {
  const Executor executor = executor_of(trace);
  if (segments == 0 && offsets <= 1) return;
  if (offsets != segments + 1) {
    throw UsageError(
        fmt::format("segmented_reduce got {} offsets for {} results. It needs one more offset than "
                    "results: the start of each segment, and the end of the last.",
                    offsets, segments));
  }
  SegmentedReduction reduction(executor, trace, n, segments, accumulator, order, site);
  if (!check) return reduction.reduce(true, false);
  const std::optional<std::uint32_t> verdict = reduction.try_at_once();
  if (!verdict || (*verdict & offset_bad) != 0) {
    reduction.reduce(reduction.check_offsets(), false);
  } else if (*verdict == offset_long) {
    reduction.reduce(true, true);
  }
}

}  // namespace kiln::detail
