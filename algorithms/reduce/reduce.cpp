// Launches a reduction.
#include <kiln/algorithms/reduce.hpp>

#include <fmt/core.h>

#include <embedded/algorithms/reduce/reduce.hpp>

#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "runtime/exec/mailbox.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// Measured on an H200.
constexpr std::size_t reduce_group = 512;
constexpr std::size_t reduce_groups_per_unit = 4;
// What an item may load at once, unless that is a single pack. With more, its registers crowd out
// other groups.
constexpr std::size_t reduce_held_bytes = 64;
// The count of finished groups has a cache line of the workspace to itself.
constexpr std::size_t reduce_count_bytes = 128;
// The most floats that an item of a group adds in a row.
constexpr std::size_t reduce_longest_chain = 48;

}  // namespace

Span run_reduce(Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                bool commutative, CallSite site) {
  const Executor executor = executor_of(trace);
  const DeviceTraits& device = traits_of(executor);
  const bool heavy = has_loops(trace);
  const std::size_t pack = pack_for(trace, device, accumulator.size);
  const std::size_t bytes = streamed_bytes(trace);
  const std::size_t pack_bytes = pack * std::max(accumulator.size, bytes / n);
  const std::size_t fitting = pack_bytes > reduce_held_bytes
                                  ? 1
                                  : std::clamp<std::size_t>(reduce_held_bytes / pack_bytes, 2, 4);
  const std::size_t unroll =
      device.gpu && !heavy ? device.tuning.value(Knob::reduce_unroll, fitting) : 1;
  const std::size_t wanted = device.tuning.value(Knob::reduce_group, reduce_group);
  const std::size_t group =
      device.gpu ? group_for(device, std::min(heavy ? wanted / 2 : wanted,
                                              device.local_memory_bytes / 2 / accumulator.size))
                 : 1;
  // The cut depends on the size and the device alone, so float results repeat.
  const std::size_t tile = group * unroll * pack;
  const std::size_t wave =
      device.compute_units *
      device.tuning.value(Knob::reduce_groups_per_unit, reduce_groups_per_unit) * (heavy ? 16 : 1);
  // A long float sum takes several waves of groups, which keeps each item's chain short.
  const bool sums = sums_floats(trace);
  const std::size_t summed = tile * divide_up(reduce_longest_chain, commutative ? unroll : 1);
  const std::size_t most_groups = sums ? divide_up(n, wave * summed) * wave : wave;
  const std::size_t chunk = group == 1 ? chunk_for(trace, device, n, pack)
                                       : divide_up(divide_up(n, tile), most_groups) * tile;
  const std::size_t groups =
      group > 1 && commutative ? std::min(divide_up(n, tile), most_groups) : divide_up(n, chunk);

  Skeleton skeleton = {.name = "reduce",
                       .sources = {},
                       .types = {{"Acc", &accumulator}, {"Result", &result}},
                       .constants = {{"GROUP", group},
                                     {"UNROLL", unroll},
                                     {"COMMUTATIVE", commutative},
                                     {"ONE_LAUNCH", device.device_fence},
                                     {"COUNT_BYTES", reduce_count_bytes}},
                       .pack = pack,
                       .planar = commutative ? &accumulator : nullptr,
                       .work = n,
                       .sizes = {{Size::elements, n}},
                       .site = site};
  add_cascade(skeleton, sums,
              group == 1 ? cpu_cascade : gpu_cascade((accurate_count / summed + wave) / group));
  add_stretch(skeleton);
  add_collectives(skeleton);
  add_device_sync(skeleton);
  add_mailbox(skeleton);
  skeleton.sources.push_back(embedded::reduce_reduce);
  SkeletonProgram program(executor, trace, skeleton);
  Span total = allocate_span(executor, result, 1);
  const std::size_t partial_bytes = groups == 1 ? 0 : groups * accumulator.size;
  const std::size_t room = device.device_fence ? workspace_bytes - reduce_count_bytes : 0;
  const StorageHandle partials = partial_bytes > room ? allocate(executor, partial_bytes) : nullptr;
  program.moves(bytes);
  if (device.device_fence) {
    const Message message = reserve_copy(*total.storage, result.size);
    program.run("reduce", groups, group, n, chunk, partials, *total.storage,
                workspace(executor, "reduce"), message.mailbox, message.sequence);
    return total;
  }
  program.run("reduce", groups, group, n, chunk, partials, *total.storage);
  if (groups > 1) program.run("reduce_partials", 1, group, groups, *partials, *total.storage);
  return total;
}

void refuse_empty(const char* algorithm) {
  throw UsageError(fmt::format(
      "{} of an empty range has no answer. Test for that first, or use kiln::reduce with a start.",
      algorithm));
}

}  // namespace kiln::detail
