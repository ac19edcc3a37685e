// Teams within one process.
#include <cmath>

#include "tests/distributed/support.hpp"

namespace kiln::test {

const std::vector<Team>& teams() {
  static const auto& all = *new std::vector<Team>([] {
    const Executor& first = default_executor();
    const ocl::Device& device = first.device();
    // Two devices if there are two, else two halves of one, else two executors of one.
    std::vector<ocl::Device> pair = devices();
    if (pair.size() < 2 && device.supports(ocl::Capability::sub_devices)) {
      pair = device.partition_equally(device.info(ocl::device_info::max_compute_units) / 2);
    }
    pair.resize(2, device);
    const Team two(pair, {3, 1});
    const Executor &a = two.local_executors()[0], &b = two.local_executors()[1];
    return std::vector{Team({a}), two, Team({a, b, a, b, b, a, a, b}, {1, 0, 2, 1, 1, 0, 3, 0})};
  }());
  return all;
}

namespace {

TEST_CASE("weights set the shares, and bad teams are refused") {
  const Executor& e = default_executor();
  CHECK(Distributed<Word>(Team({e, e, e}, {1, 0, 3}), 100).part_sizes() == Sizes{25, 0, 75});
  CHECK(Distributed<Word>(Team({e, e, e}), 4).part_sizes() == Sizes{1, 2, 1});
  CHECK_ERROR(Team(std::vector<Executor>()), UsageError, says("at least one"));
  CHECK_ERROR(Team({e, e}, {1.0}), UsageError, says("2 members, but got 1"));
  for (const double weight : {-1.0, std::nan(""), HUGE_VAL}) {
    CHECK_ERROR(Team({e, e}, {2, weight}), UsageError, says("finite and not negative"));
  }
  CHECK_ERROR(Team({e, e}, {0.0, 0.0}), UsageError, says("positive"));
}

TEST_CASE("ranges of two teams do not mix") {
  const Executor& e = default_executor();
  Distributed<Word> x(Team({e}), 3), y(Team({e}), 3);
  CHECK_ERROR(x + y, UsageError, says("two teams"));
  CHECK_ERROR(copy(x, y), UsageError, says("two teams"));
}

TEST_CASE("float sums over many members stay accurate, and repeat") {
  // Added from left to right, these would be off by 4e-5.
  constexpr std::size_t members = 4096;
  Distributed<float> x(Team(std::vector(members, default_executor())), members, 0.1f);
  const float total = sum(x);
  CHECK(total == Approx(members * double{0.1f}).epsilon(1e-6));
  CHECK(sum(x) == total);
  inclusive_scan(x, x);
  double worst = 0, exact = 0;
  for (const float v : x.to_vector()) {
    exact += 0.1f;
    worst = std::max(worst, std::abs(v / exact - 1));
  }
  CHECK(worst < 1e-6);
}

TEST_CASE("a sort needs less than three times a member's share") {
  const std::size_t n = 1 << 19;
  const Team team(std::vector(2, default_executor().device()));
  Distributed<Word> x(team, random_vector<Word>(2 * n, 1, 0, 2));
  kiln::sort(x);
  CHECK(std::ranges::is_sorted(x.to_vector()));
  for (const Executor& executor : team.local_executors()) {
    CHECK(executor.stats().peak_bytes < 3 * n * sizeof(Word));
  }
}

}  // namespace
}  // namespace kiln::test
