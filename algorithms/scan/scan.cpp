// Plans and runs a scan.
#include "algorithms/scan/scan.hpp"

#include <embedded/algorithms/scan/common.hpp>
#include <embedded/algorithms/scan/cpu.hpp>
#include <embedded/algorithms/scan/gpu.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/gradient/watched.hpp"
#include "engine/submit.hpp"

namespace kiln::detail {

SweepCall plan_scan(const Trace& trace, std::size_t n, const Type& accumulator, ScanForm form,
                    FoldOrder order, const DeviceTraits& device, CallSite site) {
  const bool widens = accumulator.shape == Type::Shape::scalar && !has_loops(trace);
  const bool serial = order == FoldOrder::serial;
  SweepKind kind = {
      .skeleton = {.name = "scan",
                   .sources = {embedded::scan_common},
                   .hooks = {{"load", DeclaredHook::packed},
                             {"combine", DeclaredHook::packed_if(!device.gpu || serial)},
                             {"store", DeclaredHook::packed},
                             "initial"},
                   .types = {{"Acc", &accumulator}},
                   .constants = {{"SEEDED", form != ScanForm::inclusive},
                                 {"EXCLUSIVE", form == ScanForm::exclusive}},
                   .in_place = true,
                   .site = site},
      .gpu_tile = embedded::scan_gpu,
      .cpu_tile = embedded::scan_cpu,
      .needs = {.tuning = &TuningTable::Sweep::scan,
                .carried = &accumulator,
                .widest_bytes = accumulator.size,
                .held_bytes = accumulator.size,
                .most_lanes = widens ? SIZE_MAX : 1,
                .sums = !serial && sums_floats(trace)},
      .serial = serial};
  return plan_sweep(trace, n, std::move(kind), device);
}

void run_scan(const Fold& fold, ScanForm form) {
  const std::size_t n = fold.in.size();
  require_same_size(form == ScanForm::exclusive ? "exclusive_scan" : "inclusive_scan", n,
                    fold.out.size());
  if (watcher() != nullptr && n != 0) return gradient::watch_scan(nullptr, fold, form);
  Trace trace;
  trace_fold(trace, fold);
  const Executor executor = executor_of(trace);
  if (n == 0) return;
  submit_fitted(executor, [&](const DeviceTraits& device) {
    return plan_scan(trace, n, fold.accumulator(), form, fold.order, device, fold.site);
  });
}

}  // namespace kiln::detail
