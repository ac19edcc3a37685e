// Launches element-wise work.
#include <kiln/algorithms/assign.hpp>

#include <embedded/algorithms/transform.hpp>

#include "algorithms/chunks.hpp"
#include "algorithms/forms.hpp"
#include "algorithms/program_key.hpp"

namespace kiln::detail {
namespace {

// Measured on an H200.
constexpr std::size_t transform_group = 256;
// Below this many elements for each compute unit, double packs leave too few waves of groups.
constexpr std::size_t doubled_from = std::size_t{1} << 17;
// A group that combines atomics takes many elements, and there are this many for each compute unit.
constexpr std::size_t tallying_groups_per_unit = 12;
constexpr std::size_t tallying_cpu_items_per_unit = 2;
constexpr std::size_t gpu_tally_bytes = 32 << 10;
constexpr std::size_t cpu_tally_bytes = 4 << 20;

// Without wide accesses, neighbouring items do better on neighbouring elements.
bool has_unaligned_stream(const Trace& trace, const DeviceTraits& device) {
  return device.gpu && std::ranges::any_of(trace.recording().resources, [&](const Resource& r) {
           return !r.irregular && (r.read || r.written) && !is_pack_aligned(r, device);
         });
}

// While its items compute, a GPU needs more loads in flight to keep the memory busy.
bool is_math_heavy(const Trace& trace) {
  const auto calls = std::ranges::count_if(trace.recording().tape, [](const Node& node) {
    return node.op == Op::builtin && node.kind == Kind::f32;
  });
  return calls >= 3 && calls <= 8;
}

bool adapt_transform(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device) {
  if (combine_atomics(skeleton, program, device, device.gpu ? gpu_tally_bytes : cpu_tally_bytes))
    skeleton.define({"CHUNKED", true});
  const Fact n = program.facts[Size::elements];
  constexpr Fact one = {Fact::Is::literal, 1};
  bool better = false;
  if (skeleton.constant("CHUNKED") == 0) {
    better = share_out(skeleton, program, {n, one, one}, device);
  } else if (device.gpu ? is_heavy(cost_of(program.hooks, {}))
                        : !program.hooks.front().obstacle.empty()) {
    // Lanes that are not widened gain nothing from a pack.
    skeleton.pack = 1;
  }
  if (n.is_literal() && n.value % skeleton.pack == 0) skeleton.define({"TAIL", false});
  return better;
}

}  // namespace

void run_elementwise(Trace& trace, std::size_t n, CallSite site, Overlap overlap) {
  const Executor executor = executor_of(trace);
  if (n == 0) return;
  require_effect(trace.recording());
  const DeviceTraits& device = traits_of(executor);
  // Intel's CPU driver vectorises across items by itself.
  const bool chunked =
      !device.gpu && (device.lanes > 1 || device.driver != DeviceTraits::Driver::intel_cpu);
  std::size_t pack = has_unaligned_stream(trace, device) ? 1 : pack_for(trace, device);
  const bool large = n >= device.compute_units * doubled_from;
  if (device.gpu && pack == 4 && large && is_math_heavy(trace)) pack = 8;
  SkeletonProgram program(executor, trace,
                          {.name = "transform",
                           .sources = {embedded::transform},
                           .constants = {{"CHUNKED", chunked}, {"GPU", device.gpu}, {"TAIL", true}},
                           .pack = pack,
                           .in_place = true,
                           .may_overlap = overlap == Overlap::allowed,
                           .writes_through_hooks = true,
                           .work = n,
                           .sizes = {{Size::elements, n}},
                           .adapt = adapt_transform,
                           .site = site});
  pack = program.pack();
  program.moves(streamed_bytes(trace));
  const std::size_t group =
      group_for(device, device.tuning.value(Knob::transform_group, transform_group));
  if (program.constant("CHUNKED") != 0) {
    const std::size_t step = (device.gpu ? group : 1) * pack;
    const std::size_t groups =
        (device.gpu ? tallying_groups_per_unit : tallying_cpu_items_per_unit) *
        device.compute_units;
    std::size_t chunk = device.gpu ? step : chunk_for(trace, device, n, pack);
    if (program.constant("TALLY_WEIGHT") != 0)
      chunk = std::max(chunk, divide_up(n, groups * step) * step);
    return program.run("transform", divide_up(n, chunk), device.gpu ? group : 1, chunk, n);
  }
  const std::size_t share = pack * program.constant("DEPTH");
  for (std::size_t first = 0; first < n; first += max_items_per_launch * share) {
    const std::size_t items = std::min(divide_up(n - first, share), max_items_per_launch);
    program.run("transform", divide_up(items, group), group, first, n);
  }
}

}  // namespace kiln::detail
