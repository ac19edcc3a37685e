// Plans element-wise work.
#include "engine/elementwise/transform.hpp"

#include <embedded/engine/elementwise/transform.hpp>

#include "engine/chunks.hpp"
#include "engine/elementwise/forms.hpp"
#include "engine/hold.hpp"
#include "engine/program_key.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"
#include "engine/work_watcher.hpp"

namespace kiln::detail {
namespace {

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
  if (combine_atomics(skeleton, program, device, tuning_for(device).elementwise.tally_bytes))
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

void lay_out_transform(Call& call, const Built& built, const DeviceTraits& device) {
  const TuningTable::Elementwise& tuning = tuning_for(device).elementwise;
  const std::size_t n = call.extents[0];
  const std::size_t pack = built.form.pack;
  const std::size_t group =
      group_for(device, std::min(tuning.group, built.max_group_size("transform")));
  if (built.form.constant("CHUNKED") != 0) {
    const std::size_t items = device.gpu ? group : 1;
    const std::size_t step = items * pack;
    const std::size_t groups = tuning.tallying_groups_per_unit * device.compute_units;
    std::size_t chunk = device.gpu ? step : chunk_for(call.trace, device, n, pack);
    if (built.form.constant("TALLY_WEIGHT") != 0)
      chunk = std::max(chunk, divide_up(n, groups * step) * step);
    call.launch("transform", divide_up(n, chunk), items, chunk, n);
  } else {
    const std::size_t share = pack * built.form.constant("DEPTH");
    for (std::size_t first = 0; first < n; first += max_items_per_launch * share) {
      const std::size_t items = std::min(divide_up(n - first, share), max_items_per_launch);
      call.launch("transform", divide_up(items, group), group, first, n);
    }
  }
  call.steps.front().bytes_moved = streamed_bytes(call.trace);
}

}  // namespace

Call plan_elementwise(const Trace& trace, std::size_t n, Overlap overlap,
                      const DeviceTraits& device, CallSite site) {
  require_effect(trace.recording());
  const bool chunked = !device.gpu && (device.lanes > 1 || !device.vectorises_items);
  std::size_t pack = has_unaligned_stream(trace, device) ? 1 : pack_for(trace, device);
  if (device.gpu && pack == 4 &&
      n >= device.compute_units * tuning_for(device).elementwise.doubled_from &&
      is_math_heavy(trace)) {
    pack = 8;
  }
  Call call(trace);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.name = "transform";
  skeleton.sources.push_back(embedded::elementwise_transform);
  skeleton.hooks.emplace_back("body", DeclaredHook::packed);
  skeleton.macros.tallies = true;
  skeleton.constants.emplace_back("CHUNKED", chunked);
  skeleton.constants.emplace_back("GPU", device.gpu);
  skeleton.constants.emplace_back("TAIL", true);
  skeleton.pack = pack;
  skeleton.in_place = skeleton.runs_hooks_once = skeleton.writes_through_hooks = true;
  skeleton.may_overlap = overlap == Overlap::allowed;
  skeleton.work = n;
  skeleton.sizes.emplace_back(Size::elements, n);
  skeleton.adapt = adapt_transform;
  skeleton.site = site;
  call.extents = {n};
  call.lay_out = lay_out_transform;
  return call;
}

void run_elementwise(Trace& trace, std::size_t n, CallSite site, Overlap overlap) {
  const Executor executor = executor_of(trace);
  if (n == 0) return;
  if (WorkWatcher* const told = work_watcher())
    return told->map(trace, {&n, 1}, site, [&] { run_elementwise(trace, n, site, overlap); });
  if (try_to_hold(executor, trace, Offer::flat(Work::map, n, site, overlap))) return;
  submit(executor, plan_elementwise(trace, n, overlap, traits_of(executor), site));
}

}  // namespace kiln::detail
