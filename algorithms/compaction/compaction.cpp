// Launches a compaction.
#include <kiln/algorithms/compaction.hpp>

#include <algorithm>
#include <embedded/algorithms/compaction/carry.hpp>
#include <embedded/algorithms/compaction/cpu.hpp>
#include <embedded/algorithms/compaction/gpu.hpp>

#include "algorithms/sweep/sweep.hpp"
#include "dsl/optimise/cost.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail {

std::size_t run_compaction(Trace& trace, std::size_t n, const Compaction& job, CallSite site) {
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;
  const bool neighbours = job.test != Compaction::Test::element;
  // A chunk would write over earlier chunks, which may not have been read yet. In a single pass,
  // only the element before a tile may be gone, and then a copy of it has taken its place.
  const bool in_place =
      is_single_pass(traits_of(executor)) && job.test != Compaction::Test::neighbours;
  const Tuning& measured = traits_of(executor).tuning;
  // On a CPU, only slow math repays gathering the members of structs into vectors.
  const bool wide =
      job.item->leaves.size() == 1 || std::ranges::any_of(trace.recording().tape, is_slow_math);
  const SweepKind kind = {
      .skeleton = {.name = "compaction",
                   .sources = {embedded::compaction_carry},
                   .types = {{"Item", job.item}, {"Out", job.out}},
                   .constants = {{"NEIGHBOURS", neighbours},
                                 {"REJECTS", job.rejects},
                                 {"WIDE_TEST", wide && !neighbours}},
                   .in_place = in_place,
                   .site = site},
      .gpu_tile = embedded::compaction_gpu,
      .cpu_tile = embedded::compaction_cpu,
      .tuning = {measured.value(Knob::compaction_group, compaction_tuning.group),
                 measured.value(Knob::compaction_registers, compaction_tuning.registers),
                 compaction_tuning.prefetch_bytes},
      .counted = true,
      .widest_bytes = std::max(job.item->size, job.out->size),
      .held_bytes = job.item->size,
      .staged_bytes = job.out->size,
      .most_lanes = wide ? SIZE_MAX : few_lanes};
  Sweep sweep(executor, trace, n, kind);
  if (job.room >= n && (!job.rejects || job.rejected_room >= n)) return sweep.write_and_count();

  const std::size_t kept = sweep.count();
  require_room(job.algorithm, kept, job.room);
  if (job.rejects) require_room(job.algorithm, n - kept, job.rejected_room);
  sweep.write();
  return kept;
}

}  // namespace kiln::detail
