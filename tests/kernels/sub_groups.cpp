// What the items of a sub-group do together, and atomics on vectors.
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

TEST_CASE("sub-groups shuffle, vote and reduce, whole or not", "[races]") {
  using Row = std::array<std::int64_t, 8>;
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    constexpr int width = 8, height = 5, group = width * height, n = 2 * group;
    Buffer<Row> found(e, n);
    const int base = 3;
    launch(Grid{2 * width, height}.with_group({width, height}), [&](auto item) {
      const auto i = item.group_id(0) * group + item.local_rank();
      const auto lane = item.sub_group_local_id();
      const auto mixed =
          kiln::make_tuple(i << 33, cast<std::int8_t>(-i), i % 2 == 0, cast<float>(i));
      const auto [wide, tiny, even, real] = item.sub_group_shuffle(mixed, lane + 3);
      const auto digits =
          item.sub_group_reduce(kiln::make_pair(i % 2, std::int64_t{base}), [=](auto a, auto b) {
            return kiln::make_pair((a.first * b.second + b.first) % 1009,
                                   a.second * b.second % 1009 + 0 * base);
          });
      found[i] = make<Row>(
          item.sub_group_size(), 10 * item.sub_group_count() + item.sub_group_id(),
          wide + tiny + even + cast<int>(2 * real), item.sub_group_ballot(i % 3 == 0),
          item.sub_group_any(i == 33) + 2 * item.sub_group_all(i < 45),
          item.sub_group_inclusive_scan(i), item.sub_group_reduce(i, maximum{}), digits.first);
    });
    const std::vector<Row> rows = found.to_vector();
    for (std::int64_t i = 0; i < n; ++i) {
      const std::int64_t first = i - i % group % 32, size = i % group < 32 ? 32 : group - 32;
      const std::int64_t last = first + size - 1, from = std::min(i + 3, last);
      std::int64_t ballot = 0, digits = 0;
      for (std::int64_t k = first; k <= last; ++k) {
        ballot |= std::int64_t{k % 3 == 0} << (k - first);
        digits = (digits * base + k % 2) % 1009;
      }
      CHECK(rows[i] == Row{size, 20 + i % group / 32, (from << 33) + from + (from % 2 == 0), ballot,
                           (first <= 33 && last >= 33) + 2 * (last < 45),
                           (first + i) * (i - first + 1) / 2, last, digits});
    }
  });
}

TEST_CASE("a sub-group's call after a native branch is refused") {
  Buffer<int> x(8, 0);
  const auto parts = [&](auto item) {
    if (item.local_id() > 2) x[0] = item.sub_group_reduce(1);
  };
  CHECK_ERROR(launch(Grid{8}, parts), UsageError, says("kiln::when"));
}

TEST_CASE("atomics update vectors lane by lane", "[races]") {
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    Buffer<Vec<float, 3>> forces(e, 2, Vec<float, 3>{});
    Buffer<Vec<int, 2>> peaks(e, 1, Vec<int, 2>{}), before(e, 1);
    for_each(Buffer<int>(e, views::iota(0, 100)), [&](auto i) {
      atomic_add(forces[i % 2], make<Vec<float, 3>>(1, i, -2));
      atomic_max(peaks[0], make<Vec<int, 2>>(i, -i));
    });
    tabulate(before, [&](auto i) { return atomic_sub(peaks[i], 4); });
    CHECK(forces.get(1) == Vec<float, 3>{50, 2500, -100});
    CHECK(before.get(0) == Vec<int, 2>{99, 0});
    CHECK(peaks.get(0) == Vec<int, 2>{95, -4});
  });
}
