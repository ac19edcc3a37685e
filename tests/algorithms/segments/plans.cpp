// The plans of segmented reductions, folds along an axis and histograms, with no device.
#include "algorithms/axis/plan.hpp"
#include "algorithms/histogram/plan.hpp"
#include "algorithms/segments/plan.hpp"
#include "tests/algorithms/fold_plans.hpp"

namespace fold_plans {
namespace {

TEST_CASE("Only a device with a mailbox checks offsets in the pass that reduces") {
  const std::size_t n = 1 << 20, segments = 1 << 12;
  detail::DeviceTraits device = made_up_gpu(true);
  const auto plan = [&] {
    return detail::SegmentCall(trace_of_sum<int>(n), n, segments, detail::type_of<int>(),
                               detail::FoldOrder::any, device, {});
  };
  detail::SegmentCall separate = plan();
  CHECK_FALSE(separate.add_single_pass(1));
  separate.add_check();
  separate.add_reduction(false, false);
  CHECK(kernels_in(separate) == Kernels{"clear_findings", "check_offsets", "reduce_segments"});

  device.mailbox = true;
  detail::SegmentCall single = plan();
  CHECK(single.add_single_pass(1));
  single.add_reduction(true, true);
  REQUIRE(kernels_in(single) == Kernels{"reduce_in_one_pass", "reduce_blocks", "reduce_segments"});
  // Eight segments to a work-group, after those that check.
  CHECK(groups_in(single.steps[0]) == segments / 8 + 17);
}

TEST_CASE("Lines are cut into parts only if they are too few, and never in a serial fold") {
  const auto splits = [](std::size_t rows, std::size_t length, detail::FoldOrder order) {
    const detail::Extents<2> extents = {rows, length};
    return detail::LineCut({extents, kiln::Axis{1}}, detail::type_of<int>(), order, false,
                           made_up_gpu(true))
        .splits;
  };
  CHECK(splits(1 << 16, 1024, detail::FoldOrder::any) == 1);
  CHECK(splits(2, 1 << 24, detail::FoldOrder::any) > 100);
  CHECK(splits(2, 1 << 24, detail::FoldOrder::serial) == 1);
}

TEST_CASE("A histogram is one launch if its table fits the workspace") {
  const auto kernels = [](std::size_t bins, const detail::DeviceTraits& device) {
    const detail::HistogramJob job = {detail::type_of<int>(), 1 << 20, bins, bins, {}};
    return kernels_in(plan_histogram(trace_of_sum<int>(job.n), job, device));
  };
  const Kernels three = {"histogram_clear", "histogram_count", "histogram_store"};
  CHECK(kernels(256, made_up_gpu(true)) == Kernels{"histogram_count"});
  CHECK(kernels(1 << 24, made_up_gpu(true)) == three);
  CHECK(kernels(256, made_up_gpu(false)) == three);
  CHECK(kernels(256, made_up_cpu()) == Kernels{"histogram_count", "histogram_store"});
}

}  // namespace
}  // namespace fold_plans
