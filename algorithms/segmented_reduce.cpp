// Launches a segmented reduction.
#include <kiln/algorithms/segmented_reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <embedded/algorithms/group/lanes.hpp>
#include <embedded/algorithms/group/reduce.hpp>
#include <embedded/algorithms/segmented_reduce.hpp>

#include <kiln/core/error.hpp>

#include "algorithms/chunks.hpp"
#include "algorithms/sweep/tuning.hpp"

namespace kiln::detail {
namespace {

// Grids stay well below the size at which drivers have failed.
constexpr std::size_t max_segment_groups = std::size_t{1} << 20;

// What the kernel check_offsets fills.
struct OffsetFindings {
  std::uint32_t any_bad, any_long;
  std::int64_t bad;
};

// Throws for a bad offset, and returns whether a segment holds a whole block. Each item tests
// `share` offsets.
bool check_offsets(SkeletonProgram& program, const Executor& executor, std::size_t n,
                   std::size_t segments, std::uint32_t block_bits, std::size_t group,
                   std::size_t share) {
  OffsetFindings found = {};
  const StorageHandle findings = allocate(executor, sizeof found);
  program.run("clear_findings", 1, 1, *findings);
  program.run("check_offsets", divide_up(segments + 1, group * share), group, n, segments, share,
              block_bits, *findings);
  read_bytes(*findings, 0, &found, sizeof found);
  if (found.any_bad == 0) return found.any_long != 0;
  throw UsageError(
      fmt::format("segmented_reduce needs offsets that never descend and lie within its {} values, "
                  "but offset {} does not.",
                  n, found.bad));
}

}  // namespace

void run_segmented_reduce(Trace& trace, std::size_t n, std::size_t offsets, std::size_t segments,
                          const Type& accumulator, bool commutative, bool check, CallSite site) {
  const Executor executor = executor_of(trace);
  if (segments == 0 && offsets <= 1) return;
  if (offsets != segments + 1) {
    throw UsageError(
        fmt::format("segmented_reduce got {} offsets for {} results. It needs one more offset than "
                    "results: the start of each segment, and the end of the last.",
                    offsets, segments));
  }
  const DeviceTraits& device = traits_of(executor);
  const std::size_t length = n / segments;
  const bool shared = device.gpu && length >= segment_tuning.shared_length;
  const bool small = shared && length < segment_tuning.long_length;
  // A middling mean may hide many short segments. If there are enough to fill the device, a group
  // takes one for each item, and shares only the long ones.
  const bool mixed = small && length < segment_tuning.mixed_length &&
                     segments >= device.compute_units * segment_tuning.mixed_per_unit;
  const bool together = shared && !mixed;
  const std::size_t wanted = small ? segment_tuning.small_group : segment_tuning.group;
  const std::size_t group = device.gpu
                                ? group_for(device, std::min(wanted, device.local_memory_bytes / 2 /
                                                                         (accumulator.size + 4)))
                                : 1;
  SkeletonProgram program(
      executor, trace,
      {.name = "segmented_reduce",
       .sources = {embedded::group_lanes, embedded::group_reduce, embedded::segmented_reduce},
       .types = {{"Acc", &accumulator}},
       .constants = {{"GROUP", group},
                     {"TOGETHER", together},
                     {"COMMUTATIVE", commutative},
                     {"LONGEST_ALONE",
                      mixed ? segment_tuning.shared_length : segment_tuning.longest_alone}},
       .site = site});

  // A long segment costs its owner up to two blocks of values and its blocks' totals, which is
  // least when a block is about the root of the size.
  const auto block_bits = static_cast<std::uint32_t>(
      std::max<std::size_t>(std::bit_width(n) / 2, segment_tuning.least_block_bits));
  const std::size_t blocks = n >> block_bits;
  const std::size_t most_groups = device.gpu ? max_segment_groups : 16 * device.compute_units;
  const bool any_long = !check || check_offsets(program, executor, n, segments, block_bits, group,
                                                divide_up(offsets, most_groups * group));

  const StorageHandle totals = allocate(executor, (blocks + 1) * accumulator.size);
  if (any_long) program.run("reduce_blocks", blocks, group, segments, block_bits, *totals);
  const std::size_t owners = together ? 1 : group;
  const std::size_t share = divide_up(segments, most_groups * owners);
  program.moves(streamed_bytes(trace));
  program.run("reduce_segments", divide_up(segments, share * owners), group, n, segments, share,
              block_bits, *totals);
}

}  // namespace kiln::detail
