// Plans and runs a compaction.
#include "algorithms/compaction/compaction.hpp"

#include <algorithm>
#include <embedded/algorithms/compaction/common.hpp>
#include <embedded/algorithms/compaction/cpu.hpp>
#include <embedded/algorithms/compaction/gpu.hpp>

#include "algorithms/gradient/watched.hpp"
#include "dsl/optimise/cost.hpp"
#include "engine/chunks.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {

SweepCall plan_compaction(const Trace& trace, std::size_t n, const CompactionShape& job,
                          const DeviceTraits& device, CallSite site) {
  const bool neighbours = job.kept_by != KeptBy::element;
  // A chunk would write over earlier chunks, which may not have been read yet. Where groups
  // wait for each other, only the element before a tile may be gone, and then a copy of it has
  // taken its place.
  const bool in_place = may_wait(device) && job.kept_by != KeptBy::neighbours;
  // On a CPU, only slow math repays gathering the members of structs into vectors.
  const bool wide =
      job.item->leaves.size() == 1 || std::ranges::any_of(trace.recording().tape, is_slow_math);
  const bool wide_test = wide && !neighbours && !device.gpu;
  SweepKind kind = {.skeleton = {.name = "compaction",
                                 .sources = {embedded::compaction_common},
                                 .hooks = {{"load", DeclaredHook::packed},
                                           {"keep", DeclaredHook::packed_if(wide_test)},
                                           "repeats",
                                           "value",
                                           "store",
                                           "store_rejected"},
                                 .types = {{"Item", job.item}, {"Out", job.out}},
                                 .constants = {{"NEIGHBOURS", neighbours},
                                               {"REJECTS", job.rejects},
                                               {"WIDE_TEST", wide_test}},
                                 .in_place = in_place,
                                 .site = site},
                    .gpu_tile = embedded::compaction_gpu,
                    .cpu_tile = embedded::compaction_cpu,
                    .needs = {.tuning = &TuningTable::Sweep::compaction,
                              .counted = true,
                              .widest_bytes = std::max(job.item->size, job.out->size),
                              .held_bytes = job.item->size,
                              .staged_bytes = job.out->size,
                              .most_lanes = wide ? SIZE_MAX : few_lanes},
                    .counts_first = job.may_overflow};
  return plan_sweep(trace, n, std::move(kind), device);
}

std::size_t run_compaction(const Compaction& job, CallSite site) {
  const std::size_t n = job.in.size();
  if (n != 0 && gradient::is_followed()) {
    if (const std::optional<std::size_t> kept = gradient::watch_compaction(job, site)) return *kept;
  }
  const AnyRange* const rejected = job.rejected;
  const Type* const item[] = {&job.in.type()};
  const auto itself = [](Leaves element, std::span<Term> stored) { copy_terms(element, stored); };
  Trace trace;
  trace_load(trace, "load", job.in);
  trace_hook(trace, "value",
             job.value != nullptr ? *job.value : AnyFunction::on_leaves(item[0], item, itself));
  trace_store(trace, "store", job.out);
  trace_hook(trace, job.kept_by == KeptBy::element ? "keep" : "repeats", job.test);
  if (rejected != nullptr) trace_store(trace, "store_rejected", *rejected);
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;

  const bool may_overflow = job.out.size() < n || (rejected != nullptr && rejected->size() < n);
  const CompactionShape shape = {item[0], &job.out.type(), may_overflow, job.kept_by,
                                 rejected != nullptr};
  const auto plan = [&](const DeviceTraits& device) {
    return plan_compaction(trace, n, shape, device, site);
  };
  const std::size_t count = submit_counted(executor, plan, [&](std::size_t kept) {
    require_room(job.algorithm, kept, job.out.size());
    if (rejected != nullptr) require_room(job.algorithm, n - kept, rejected->size());
  });
  if (rejected != nullptr) require_apart(job.algorithm, {job.out, count}, {*rejected, n - count});
  return count;
}

std::size_t run_partition(const AnyRange& range, const AnyFunction& predicate, CallSite site) {
  std::size_t point = 0;
  if (moves_when_written(range)) {
    change_copy(range, site,
                [&](const Span& copy) { point = run_partition(AnyRange(copy), predicate, site); });
    return point;
  }
  const Span room = allocate_span(executor_of(range), range.type(), range.size());
  const AnyRange others(room);
  point = run_compaction(
      {.algorithm = "partition", .in = range, .out = range, .test = predicate, .rejected = &others},
      site);
  const std::size_t rest = range.size() - point;
  if (range.span() != nullptr) {
    copy_span(subspan(room, 0, rest), subspan(*range.span(), point, rest), site);
  } else {
    const auto append = [&](const IndexValue& i) {
      range.store(i + index_value(point), leaves_at(others, i));
    };
    for_each_index(rest, append, site);
  }
  return point;
}

}  // namespace kiln::detail
