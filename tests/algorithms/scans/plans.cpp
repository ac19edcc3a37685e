// The plans of sweeps, with no device.
#include "algorithms/by_key/by_key.hpp"
#include "algorithms/compaction/compaction.hpp"
#include "algorithms/scan/scan.hpp"
#include "tests/algorithms/fold_plans.hpp"

namespace fold_plans {
namespace {

detail::SweepCall scan_on(const detail::DeviceTraits& device, std::size_t n,
                          detail::FoldOrder order = detail::FoldOrder::kept) {
  return plan_scan(trace_of_sum<int>(n), n, detail::type_of<int>(), detail::ScanForm::inclusive,
                   order, device, {});
}

TEST_CASE("A single pass clears its status only if that outgrows the workspace") {
  const std::size_t tile = std::size_t{256} * 44;
  const detail::Call small = scan_on(made_up_gpu(true), 100 * tile + 1);
  REQUIRE(kernels_in(small) == Kernels{"sweep_once"});
  CHECK(groups_in(small.steps[0]) == 101);
  CHECK(scratch_bytes_in(small) == 0);

  const detail::Call large = scan_on(made_up_gpu(true), 8192 * tile);
  REQUIRE(kernels_in(large) == Kernels{"sweep_clear", "sweep_once"});
  // The ticket's line, and a word for each tile, batch and section.
  CHECK(scratch_bytes_in(large) == std::size_t{8} * (16 + 8192 + 256 + 8));
}

TEST_CASE("Without a promise of progress, a scan takes one pass unless it is in place") {
  constexpr std::size_t n = 1 << 24;
  detail::DeviceTraits device = made_up_gpu(false);
  device.int64_atomics = false;
  CHECK(kernels_in(scan_on(device, n)) == Kernels{"sweep_clear", "sweep_once"});
  CHECK(kernels_in(scan_on(device, 100)) == Kernels{"sweep_once"});

  const detail::Trace in_place = trace_of_sum<int>(n);
  in_place.recording().resources.back().written = true;
  CHECK(kernels_in(plan_scan(in_place, n, detail::type_of<int>(), detail::ScanForm::inclusive,
                             detail::FoldOrder::kept, device, {})) ==
        Kernels{"sweep_chunks", "sweep_chunks"});
}

TEST_CASE("A tile leaves room for three groups in 64 KiB of local memory") {
  constexpr std::size_t n = 1 << 24;
  const detail::Type* type = &detail::type_of<std::int64_t>();
  detail::DeviceTraits device = made_up_gpu(false);
  device.local_memory_bytes = 64 << 10;
  const detail::Call call = plan_compaction(trace_of_sum<int>(n), n, {type, type}, device, {});
  CHECK(3 * type->size * (n / groups_in(call.steps.back())) < device.local_memory_bytes);
}

TEST_CASE("A sweep in chunks is two launches, each of one chunk for each core") {
  const detail::Call call = scan_on(made_up_cpu(), std::size_t{9} << 20);
  REQUIRE(kernels_in(call) == Kernels{"sweep_chunks", "sweep_chunks"});
  CHECK(groups_in(call.steps[0]) == 8);
  CHECK(groups_in(call.steps[1]) == 8);
  CHECK(scratch_bytes_in(call) == 10 * sizeof(int));
  CHECK(scan_on(made_up_cpu(), 1000).steps.size() == 1);
}

TEST_CASE("A serial scan is one item, even on a GPU") {
  const detail::Call call = scan_on(made_up_gpu(true), 1 << 20, detail::FoldOrder::serial);
  REQUIRE(kernels_in(call) == Kernels{"sweep_chunks"});
  CHECK(call.steps[0].global[0] == 1);
}

TEST_CASE("A compaction whose output may be too small counts before it writes") {
  const std::size_t n = 1 << 24;
  const detail::Type* type = &detail::type_of<int>();
  const auto plan = [&](std::size_t room) {
    return plan_compaction(trace_of_sum<int>(n), n, {type, type, room < n}, made_up_cpu(), {});
  };
  CHECK_FALSE(plan(n).counts_only);
  detail::SweepCall call = plan(n - 1);
  CHECK(call.counts_only);
  REQUIRE(call.steps.size() == 1);
  call.add_writes();
  CHECK_FALSE(call.counts_only);
  REQUIRE(call.steps.size() == 2);
  CHECK(call.steps[1].global == call.steps[0].global);
}

TEST_CASE("The tile of a reduction by key shrinks to the local memory") {
  const std::size_t n = 1 << 20;
  const detail::Type* type = &detail::type_of<int>();
  detail::DeviceTraits device = made_up_gpu(true);
  device.local_memory_bytes = 8000;
  const detail::Call call = plan_by_key(trace_of_sum<int>(n), n, {type, type}, device, {});
  const std::size_t tile = n / groups_in(call.steps.back());
  CHECK(tile * (sizeof(int) + sizeof(std::uint16_t)) < 8000);
  CHECK(tile >= 512);
}

}  // namespace
}  // namespace fold_plans
