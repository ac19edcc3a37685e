// Traces element-wise work on a shape, and submits it: in tiles where those pay, or else flat.
#include <kiln/ranges/shapes/reshape.hpp>

#include "engine/submit.hpp"
#include "ranges/shapes/tiles/plan.hpp"
#include "ranges/shapes/walk.hpp"

namespace kiln::detail {
namespace {

struct ShapedJob {
  AnyExtents extents;
  const Type& type;
  Loader load;
  Storer store;
  CallSite site;
  Overlap overlap;
};

void run_flat(const ShapedJob& job) {
  const auto body = [&](const IndexValue& i) {
    LeafList leaves(job.type);
    job.load(i, leaves.all());
    job.store(i, leaves.all());
  };
  for_each_index(volume_of(job.extents), body, job.site, job.overlap);
}

bool submit_if_planned(const Executor& executor, std::optional<Call>&& call) {
  if (call) submit(executor, *call);
  return call.has_value();
}

// `loads` and `stores` are the axes along which each side's neighbours lie, if not the last.
bool run_transposed(const ShapedJob& job, const Executor& executor, std::optional<std::size_t> loads,
                std::optional<std::size_t> stores) {
  const std::size_t axis = loads ? *loads : *stores;
  Walk walk(job.extents, axis, axis + 1, job.extents.size() - 1);
  Trace trace;
  walk.trace_load(trace, "load_inner", job.type, job.load);
  walk.trace_store(trace, job.type, job.store);
  const TiledWork work = {walk, job.type, job.overlap, job.site};
  const Transposed sides = {.loads = loads == axis, .stores = stores == axis};
  return submit_if_planned(executor, plan_transposed_tiles(trace, work, sides, traits_of(executor)));
}

bool run_in_tiles(const ShapedJob& job) {
  const std::size_t last = job.extents.size() - 1;
  Walk walk(job.extents, last == 0 ? 0 : last - 1, last, last);
  Trace trace;
  walk.trace_load(trace, "load_inner", job.type, job.load, true);
  const auto loads = walk.contiguous_axis(trace);
  walk.trace_store(trace, job.type, job.store);
  const auto stores = walk.contiguous_axis(trace);
  // Only the flat form combines atomic updates.
  if (!walk.needs_coordinates() || trace.recording().has_atomics) return false;
  const Executor executor = executor_of(trace);
  if ((loads || stores) && run_transposed(job, executor, loads, stores)) return true;
  if (walk.has_edges()) walk.trace_load(trace, "load", job.type, job.load);
  const TiledWork work = {walk, job.type, job.overlap, job.site};
  return submit_if_planned(executor, plan_tiles(trace, work, traits_of(executor)));
}

void run_job(const ShapedJob& job) {
  if (volume_of(job.extents) == 0 || !run_in_tiles(job)) run_flat(job);
}

}  // namespace

void run_shaped(AnyExtents extents, const Type& type, Loader load, Storer store, CallSite site) {
  run_job({extents, type, load, store, site, Overlap::input_first});
}

void visit_shaped(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site) {
  const auto nothing = [](const IndexValue&, std::span<Term> leaves) { leaves[0] = zero_term; };
  const auto visit = [&](const IndexValue& i, std::span<const Term>) { body(i); };
  run_job({extents, type_of<bool>(), nothing, visit, site, Overlap::allowed});
}

}  // namespace kiln::detail
