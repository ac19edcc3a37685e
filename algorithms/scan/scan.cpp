// Launches a scan.
#include <kiln/algorithms/scan.hpp>

#include <embedded/algorithms/scan/carry.hpp>
#include <embedded/algorithms/scan/cpu.hpp>
#include <embedded/algorithms/scan/gpu.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

void run_scan(Trace& trace, std::size_t n, const Type& accumulator, ScanForm form, FoldOrder order,
              CallSite site) {
  const Executor executor = executor_of(trace);
  if (n == 0) return;
  const Tuning& measured = traits_of(executor).tuning;
  const bool widens = accumulator.shape == Type::Shape::scalar && !has_loops(trace);
  const bool serial = order == FoldOrder::serial;
  const SweepKind kind = {.skeleton = {.name = "scan",
                                       .sources = {embedded::scan_carry},
                                       .types = {{"Acc", &accumulator}},
                                       .constants = {{"SEEDED", form != ScanForm::inclusive},
                                                     {"EXCLUSIVE", form == ScanForm::exclusive}},
                                       .in_place = true,
                                       .site = site},
                          .gpu_tile = embedded::scan_gpu,
                          .cpu_tile = embedded::scan_cpu,
                          .tuning = {measured.value(Knob::scan_group, scan_tuning.group),
                                     measured.value(Knob::scan_registers, scan_tuning.registers),
                                     scan_tuning.prefetch_bytes},
                          .carried = &accumulator,
                          .widest_bytes = accumulator.size,
                          .held_bytes = accumulator.size,
                          .most_lanes = widens ? SIZE_MAX : 1,
                          .sums = !serial && sums_floats(trace),
                          .serial = serial};
  Sweep(executor, trace, n, kind).write();
}

}  // namespace kiln::detail
