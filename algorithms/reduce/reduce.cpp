// Plans and runs a reduction.
#include "algorithms/reduce/reduce.hpp"

#include <fmt/core.h>

#include <embedded/algorithms/reduce/common.hpp>
#include <embedded/algorithms/reduce/cpu.hpp>
#include <embedded/algorithms/reduce/gpu.hpp>
#include <embedded/algorithms/reduce/items.hpp>

#include <kiln/algorithms/reduce.hpp>
#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/gradient/watched.hpp"
#include "engine/chunks.hpp"
#include "engine/hold.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// The count of finished groups has a cache line of the workspace to itself.
constexpr std::size_t reduce_count_bytes = 128;

ReduceShape reduce_shape(const Trace& trace, std::size_t n, const Type& accumulator,
                         bool commutative, const DeviceTraits& device) {
  const TuningTable::Reduce tuning = tuning_for(device).reduce;
  const bool heavy = has_loops(trace);
  ReduceShape shape = {.pack = pack_for(trace, device, accumulator.size),
                       .sums = sums_floats(trace)};
  if (device.gpu) {
    const std::size_t element_bytes = std::max(accumulator.size, streamed_bytes(trace) / n);
    if (!heavy) shape.unroll = packs_in_flight(device, shape.pack * element_bytes);
    shape.group = group_for(device, std::min(heavy ? tuning.group / 2 : tuning.group,
                                             device.local_memory_bytes / 2 / accumulator.size));
  }
  if (shape.group == 1) {
    shape.chunk = chunk_for(trace, device, n, shape.pack);
    shape.groups = divide_up(n, shape.chunk);
    return shape;
  }
  const std::size_t tile = shape.group * shape.unroll * shape.pack;
  const std::size_t tiles = divide_up(n, tile);
  const std::size_t wave =
      device.compute_units * tuning.groups_per_unit * (heavy ? tuning.heavy_waves : 1);
  // A long float sum takes several waves of groups, which keeps each item's chain short.
  const std::size_t summed = tile * divide_up(reduce_longest_chain, commutative ? shape.unroll : 1);
  const std::size_t most_groups = shape.sums ? divide_up(n, wave * summed) * wave : wave;
  shape.chunk = divide_up(tiles, most_groups) * tile;
  shape.groups = commutative ? std::min(tiles, most_groups) : divide_up(n, shape.chunk);
  shape.cascade = gpu_cascade((accurate_count / summed + wave) / shape.group);
  return shape;
}

}  // namespace

std::size_t packs_in_flight(const DeviceTraits& device, std::size_t pack_bytes) {
  const TuningTable::Reduce& tuning = tuning_for(device).reduce;
  if (tuning.unroll != 0) return tuning.unroll;
  if (pack_bytes > tuning.held_bytes) return 1;
  return std::clamp(tuning.held_bytes / pack_bytes, tuning.least_unroll, tuning.most_unroll);
}

Call start_reduce(const Trace& trace, const ReduceShape& shape, const Type& accumulator,
                  const Type& result, bool commutative, CallSite site) {
  Call call(trace, {.name = "reduce",
                    .sources = {},
                    .hooks = {{"load", DeclaredHook::packed},
                              {"combine", DeclaredHook::packed_if(commutative)},
                              "finish"},
                    .types = {{"Acc", &accumulator}, {"Result", &result}},
                    .constants = {{"GROUP", shape.group},
                                  {"UNROLL", shape.unroll},
                                  {"COMMUTATIVE", commutative},
                                  {"COUNT_BYTES", reduce_count_bytes}},
                    .pack = shape.pack,
                    .site = site});
  Skeleton& skeleton = call.skeletons.front();
  if (commutative) skeleton.planar = {{"from_planes", &accumulator}};
  add_warps(skeleton);
  add_cascade(skeleton, shape.sums, shape.cascade);
  if (shape.group > 1) add_collectives(skeleton);
  skeleton.sources.push_back(embedded::reduce_items);
  return call;
}

void finish_reduce(Call& call, std::size_t n, const ReduceShape& shape,
                   const DeviceTraits& device) {
  Skeleton& skeleton = call.skeletons.front();
  const bool one_launch = device.device_fence || (device.coherent && !device.gpu);
  skeleton.constants.emplace_back("ONE_LAUNCH", one_launch);
  if (one_launch) {
    add_device_sync(skeleton);
    add_mailbox(skeleton);
  }
  skeleton.sources.push_back(embedded::reduce_common);

  const Type& accumulator = *skeleton.types[0].type;
  const Type& result = *skeleton.types[1].type;
  const MemoryId total = call.scratch(result.size);
  const std::size_t partial_bytes = shape.groups == 1 ? 0 : shape.groups * accumulator.size;
  const std::size_t room = one_launch ? workspace_bytes - reduce_count_bytes : 0;
  const MemoryId partials = call.scratch(partial_bytes > room ? partial_bytes : 0);
  if (one_launch) {
    call.launch("reduce", shape.groups, shape.group, n, shape.chunk, partials, total,
                call.workspace("reduce"), Posted{total, static_cast<std::uint32_t>(result.size)});
  } else {
    call.launch("reduce", shape.groups, shape.group, n, shape.chunk, partials, total);
    if (partials) call.launch("reduce_partials", 1, shape.group, shape.groups, partials, total);
  }
  call.steps.front().bytes_moved = streamed_bytes(call.trace);
}

Call plan_reduce(const Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                 bool commutative, const DeviceTraits& device, CallSite site) {
  const ReduceShape shape = reduce_shape(trace, n, accumulator, commutative, device);
  Call call = start_reduce(trace, shape, accumulator, result, commutative, site);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.runs_hooks_once = true;
  skeleton.work = n;
  skeleton.sizes = {{Size::elements, n}};
  add_stretch(skeleton);
  // A GPU takes the CPU's form too if its local memory is too small for the values of a group.
  skeleton.sources.push_back(shape.group > 1 ? embedded::reduce_gpu : embedded::reduce_cpu);
  finish_reduce(call, n, shape, device);
  return call;
}

Span run_reduce(const AnyRange& in, const AnyFunction& combine, const AnyFunction& finish,
                bool commutative, CallSite site) {
  if (watcher() != nullptr) return gradient::watch_reduce(in, combine, finish, commutative, site);
  Trace trace;
  trace_load(trace, "load", in);
  trace_hook(trace, "combine", combine);
  trace_hook(trace, "finish", finish);
  const Executor executor = executor_of(trace);
  const Type& result = *finish.result();
  Span total = allocate_span(executor, result, 1);
  Offer offer = Offer::flat(Work::fold, in.size(), site);
  offer.commutative = commutative;
  offer.result = &total;
  if (try_to_hold(executor, trace, offer)) return total;
  submit_fitted(executor, [&](const DeviceTraits& device) {
    Call call = plan_reduce(trace, in.size(), in.type(), result, commutative, device, site);
    call.memories[reduce_result.number].storage = total.storage;
    return call;
  });
  return total;
}

void refuse_empty(const char* algorithm) {
  throw UsageError(fmt::format(
      "{} of an empty range has no answer. Test for that first, or use kiln::reduce with a start.",
      algorithm));
}

}  // namespace kiln::detail
