// Launches element-wise work.
#include <kiln/algorithms/assign.hpp>

#include <embedded/algorithms/transform.hpp>

#include "algorithms/chunks.hpp"
#include "algorithms/program_key.hpp"

namespace kiln::detail {
namespace {

// Measured on an H200.
constexpr std::size_t transform_group = 256;
// Below this many elements for each compute unit, double packs leave too few waves of groups.
constexpr std::size_t doubled_from = std::size_t{1} << 17;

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

}  // namespace

void run_elementwise(Trace& trace, std::size_t n, CallSite site, Overlap overlap) {
  const Executor executor = executor_of(trace);
  if (n == 0) return;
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
                           .constants = {{"CHUNKED", chunked}},
                           .pack = pack,
                           .in_place = true,
                           .may_overlap = overlap == Overlap::allowed,
                           .site = site});
  program.moves(streamed_bytes(trace));
  if (chunked) {
    const std::size_t chunk = chunk_for(trace, device, n, pack);
    return program.run("transform", divide_up(n, chunk), 1, chunk, n);
  }
  const std::size_t group =
      group_for(device, device.tuning.value(Knob::transform_group, transform_group));
  for (std::size_t first = 0; first < n; first += max_items_per_launch * pack) {
    const std::size_t items = std::min(divide_up(n - first, pack), max_items_per_launch);
    program.run("transform", divide_up(items, group), group, first, n);
  }
}

}  // namespace kiln::detail
