// How folds by key are planned, and which operators become counters, with no device.
#include "algorithms/groups/plan.hpp"
#include "algorithms/tables/key_code.hpp"
#include "tests/algorithms/fold_plans.hpp"

namespace fold_plans {
namespace {

template <class T, class F>
std::optional<detail::Counters> counters_of(const F& op, bool doubles = true) {
  detail::DeviceTraits device = made_up_gpu(true);
  device.fp64 = doubles;
  detail::Trace trace;
  detail::trace_hook<T(T, T)>(trace, "combine", op);
  return detail::Counters::of(trace, device);
}

TEST_CASE("Only an operator that folds each scalar by itself becomes counters") {
  using Pair = std::pair<int, int>;
  CHECK(counters_of<Pair>(std::plus<>{}));
  CHECK(counters_of<kiln::Vec<float, 3>>(kiln::minimum{}));
  CHECK(counters_of<int>([](auto a, auto b) { return b >= a ? b : a; }));
  CHECK(counters_of<float>([](auto a, auto b) { return kiln::fmin(a, b); }));
  CHECK_FALSE(counters_of<int>(std::multiplies<>{}));
  CHECK_FALSE(counters_of<int>([](auto a, auto b) { return a == b ? b : a; }));
  CHECK_FALSE(counters_of<int>([](auto a, auto) { return a + a; }));
  CHECK_FALSE(
      counters_of<Pair>([](auto a, auto b) { return kiln::select(a.first < b.first, a, b); }));
  CHECK(counters_of<float>(std::plus<>{}));
  CHECK_FALSE(counters_of<float>(std::plus<>{}, false));
}

TEST_CASE("Tables take memory in proportion to the rows, however many cores there are") {
  const detail::KeyCode code(detail::type_of<std::uint64_t>());
  const detail::GroupTypes types(code, detail::type_of<std::int64_t>());
  detail::DeviceTraits device = made_up_cpu();
  device.max_allocation_bytes = SIZE_MAX;
  const detail::GroupMethod method = {detail::GroupMethod::Form::private_tables, 1 << 20};
  device.compute_units = 2;
  CHECK(suits_table(method, 1 << 24, types, device));
  device.compute_units = 128;
  CHECK_FALSE(suits_table(method, 1 << 24, types, device));
}

}  // namespace
}  // namespace fold_plans
