// Traces element-wise work on a shape, and submits it: in tiles where those pay, or else flat.
#include <kiln/ranges/shapes/reshape.hpp>

#include "engine/hold.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"
#include "engine/work_watcher.hpp"
#include "ranges/shapes/tiles/plan.hpp"
#include "ranges/shapes/walk.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail {
namespace {

struct ShapedJob {
  AnyExtents extents;
  const AnyRange& in;
  const AnyRange& out;
  CallSite site;
  Overlap overlap;
};

void run_flat(const ShapedJob& job) {
  const auto body = [&](const IndexValue& i) { job.out.store(i, leaves_at(job.in, i)); };
  for_each_index(volume_of(job.extents), body, job.site, job.overlap);
}

bool submit_if_planned(const Executor& executor,
                       FunctionRef<std::optional<Call>(const DeviceTraits&)> plan) {
  bool planned = false;
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    std::optional<Call> call = plan(device);
    if ((planned = call.has_value())) submit(executor, *call);
  });
  return planned;
}

// `loads` and `stores` are the axes along which each side's neighbours lie, if not the last.
bool run_transposed(const ShapedJob& job, const Executor& executor,
                    const std::optional<std::size_t>& loads,
                    const std::optional<std::size_t>& stores) {
  const std::size_t axis = loads ? *loads : *stores;
  Walk walk(job.extents, axis, axis + 1, job.extents.size() - 1);
  Trace trace;
  walk.trace_load(trace, "load_inner", job.in);
  walk.trace_store(trace, job.out);
  const TiledWork work = {walk.shape(), job.in.type(), job.overlap, job.site};
  const Transposed sides = {.loads = loads == axis, .stores = stores == axis};
  return submit_if_planned(executor, [&](const DeviceTraits& device) {
    return plan_transposed_tiles(trace, work, sides, device);
  });
}

// Whether a GPU ends the work before the host could trace an interior for it.
bool is_brief(const ShapedJob& job) {
  const Span* const out = job.out.span();
  if (out == nullptr || !out->storage) return false;
  const DeviceTraits& device = traits_of(executor_of(*out));
  return device.gpu &&
         out->count <= tuning_for(device).tiles.most_without_interior * device.compute_units;
}

bool run_in_tiles(const ShapedJob& job, bool interior) {
  const std::size_t last = job.extents.size() - 1;
  Walk walk(job.extents, last == 0 ? 0 : last - 1, last, last);
  Trace trace;
  walk.trace_load(trace, "load_inner", job.in, interior);
  if (!interior && has_loops(trace)) return run_in_tiles(job, true);
  // Brief work gains nothing from being transposed either.
  std::optional<std::size_t> loads, stores;
  if (interior) loads = walk.contiguous_axis(trace);
  walk.trace_store(trace, job.out);
  if (interior) stores = walk.contiguous_axis(trace);
  // Only the flat form combines atomic updates.
  if (!walk.needs_coordinates() || trace.recording().has_atomics) return false;
  const Executor executor = executor_of(trace);
  if ((loads || stores) && run_transposed(job, executor, loads, stores)) return true;
  const TiledWork work = {walk.shape(), job.in.type(), job.overlap, job.site};
  if (work.shape.has_edges()) walk.trace_load(trace, "load", job.in);
  return try_to_hold(executor, trace, {Work::map, work.shape, true, job.site, job.overlap}) ||
         submit_if_planned(
             executor, [&](const DeviceTraits& device) { return plan_tiles(trace, work, device); });
}

void run_job(const ShapedJob& job) {
  const SharedWholes for_all_traces;
  if (WorkWatcher* const told = work_watcher()) {
    const auto body = [&](const IndexValue& i) { job.out.store(i, leaves_at(job.in, i)); };
    return told->map(job.extents, body, job.site, [&] { run_job(job); });
  }
  if (volume_of(job.extents) == 0 || !run_in_tiles(job, !is_brief(job))) run_flat(job);
}

}  // namespace

void run_shaped(AnyExtents extents, const AnyRange& in, const AnyRange& out, CallSite site) {
  run_job({extents, in, out, site, Overlap::input_first});
}

void visit_shaped(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site) {
  const auto nothing = [](const IndexValue&, std::span<Term> leaves) { leaves[0] = zero_term; };
  const auto visit = [&](const IndexValue& i, std::span<const Term>) { body(i); };
  const std::size_t n = volume_of(extents);
  run_job({extents, AnyRange::source(type_of<bool>(), n, nothing),
           AnyRange::sink(type_of<bool>(), n, visit), site, Overlap::allowed});
}

}  // namespace kiln::detail
