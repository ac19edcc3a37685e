// Plans and runs a compaction.
#include "algorithms/compaction/compaction.hpp"

#include <algorithm>
#include <embedded/algorithms/compaction/common.hpp>
#include <embedded/algorithms/compaction/cpu.hpp>
#include <embedded/algorithms/compaction/gpu.hpp>

#include "dsl/optimise/cost.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail {

SweepCall plan_compaction(const Trace& trace, std::size_t n, const Compaction& job,
                          const DeviceTraits& device, CallSite site) {
  const bool neighbours = job.test != Compaction::Test::element;
  // A chunk would write over earlier chunks, which may not have been read yet. In a single pass,
  // only the element before a tile may be gone, and then a copy of it has taken its place.
  const bool in_place = is_single_pass(device) && job.test != Compaction::Test::neighbours;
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
                    .counts_first = job.room < n || (job.rejects && job.rejected_room < n)};
  return plan_sweep(trace, n, std::move(kind), device);
}

std::size_t run_compaction(Trace& trace, std::size_t n, const Compaction& job, CallSite site) {
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;
  SweepCall call = plan_compaction(trace, n, job, traits_of(executor), site);
  return submit_counted(executor, call, [&](std::size_t kept) {
    require_room(job.algorithm, kept, job.room);
    if (job.rejects) require_room(job.algorithm, n - kept, job.rejected_room);
  });
}

}  // namespace kiln::detail
