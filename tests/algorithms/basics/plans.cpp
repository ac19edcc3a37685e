// The plans of reductions and searches, with no device.
#include "algorithms/find/find.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "tests/algorithms/fold_plans.hpp"

namespace fold_plans {
namespace {

template <class T>
detail::Call sum_on(const detail::DeviceTraits& device, std::size_t n) {
  const detail::Type& type = detail::type_of<T>();
  return plan_reduce(trace_of_sum<T>(n), n, type, type, true, device, {});
}

TEST_CASE("a reduction with a device fence is one launch, whose partials lie in the workspace") {
  const detail::Call call = sum_on<int>(made_up_gpu(true), 1 << 26);
  REQUIRE(kernels_in(call) == Kernels{"reduce"});
  CHECK(groups_in(call.steps[0]) == 400);
  CHECK(call.steps[0].bytes_moved == std::size_t{4} << 26);
  CHECK(scratch_bytes_in(call) == sizeof(int));
  CHECK(call.steps[0].arguments.back().memory.number == detail::reduce_result.number);
  const auto& resources = call.trace.recording().resources;
  REQUIRE(resources.size() == 1);
  CHECK((resources[0].read && !resources[0].written));
}

TEST_CASE("without a fence, a second launch joins the partials, if there are several") {
  const detail::Call call = sum_on<int>(made_up_cpu(), 1 << 20);
  REQUIRE(kernels_in(call) == Kernels{"reduce", "reduce_partials"});
  CHECK(call.steps[0].group[0] == 1);
  CHECK(scratch_bytes_in(call) == (1 + groups_in(call.steps[0])) * sizeof(int));
  CHECK(kernels_in(sum_on<int>(made_up_gpu(false), 100)) == Kernels{"reduce"});
}

TEST_CASE("a long float sum takes more groups than an integer one, in whole waves") {
  const std::size_t groups = groups_in(sum_on<float>(made_up_gpu(true), 1 << 28).steps[0]);
  CHECK(groups > 400);
  CHECK(groups % 400 == 0);
}

TEST_CASE("a measured group size replaces the table's") {
  detail::DeviceTraits device = made_up_gpu(true);
  device.tuning["reduce_group"] = 128;
  CHECK(sum_on<int>(device, 1 << 20).steps[0].group[0] == 128);
}

TEST_CASE("a search covers one window of its indices at a time") {
  const std::size_t n = detail::find_window + 5;
  const detail::Trace trace = trace_of_sum<int>(n);
  const detail::Call first = plan_find(trace, n, 0, made_up_gpu(true), {});
  CHECK(first.steps[0].arguments[1].bits == detail::find_window);
  CHECK(first.memories[detail::find_result.number].initial == &detail::no_hit);
  const detail::Call second = plan_find(trace, n, detail::find_window, made_up_gpu(true), {});
  CHECK(second.steps[0].arguments[1].bits == n);
  CHECK(groups_in(second.steps[0]) == 1);
}

}  // namespace
}  // namespace fold_plans
