// A product as a view: what joins its kernel, and how often it is computed otherwise.
#include <algorithm>
#include <numeric>

#include "tests/algorithms/contractions/support.hpp"

namespace {

using namespace kiln;
using namespace kiln::test;

constexpr std::size_t side = 48;
constexpr Sizes square_sizes = {side, side, side};

struct Squares {
  explicit Squares(const Executor& on) : executor(on) {}

  Executor executor;
  std::vector<float> a = small_numbers<float>(side * side, 1);
  std::vector<float> b = small_numbers<float>(side * side, 2);
  std::vector<float> ab = host_product<float>(a, b, square_sizes);
  Buffer<float> x{executor, a}, y{executor, b}, out{executor, side*side};
};

const auto as_square = views::reshape(side, side);

std::size_t contractions_in(const Executor& executor, const std::function<void()>& work) {
  const Profile profile(executor, nullptr);
  work();
  std::size_t count = 0;
  for (const auto& row : profile.rows()) count += row.name == "contract" ? row.calls : 0;
  return count;
}

void check_joined_work(const Executor& executor) {
  Squares s(executor);
  const auto bias = s.y.slice(0, side);
  CHECK(launches_of(executor, [&] {
          s.out = kiln::max(matmul((2 * s.x) | as_square, s.y | as_square) + bias, 0.0f);
        }) == 1);
  for (std::size_t i = 0; i < s.ab.size(); ++i)
    s.ab[i] = std::max(2 * s.ab[i] + s.b[i % side], 0.0f);
  CHECK(s.out.to_vector() == s.ab);
}

void check_overlap(const Executor& executor) {
  Squares s(executor);
  s.x += matmul(s.x | as_square, s.y | as_square);
  std::ranges::transform(s.ab, s.a, s.ab.begin(), std::plus<>{});
  CHECK(s.x.to_vector() == s.ab);
  s.y = matmul(s.x | as_square, s.y | as_square);
  CHECK(s.y.to_vector() == host_product<float>(s.ab, s.b, square_sizes));
}

void check_joined_reductions(const Executor& executor) {
  Squares s(executor);
  const auto product = matmul(s.x | as_square, s.y | as_square);
  std::vector<std::int64_t> least(side);
  std::vector<float> sums(side);
  for (std::size_t i = 0; i < side; ++i) {
    const auto row = s.ab.begin() + static_cast<std::ptrdiff_t>(i * side);
    least[i] = std::min_element(row, row + side) - row;
    std::transform(row, row + side, sums.begin(), sums.begin(), std::plus<>{});
  }
  const auto joined = says("#define FOLDS 1");
  CHECK_THAT(source_of([&] { CHECK(min_element(product, Axis{1}).to_vector() == least); }), joined);
  CHECK_THAT(source_of([&] { CHECK(sum(product, Axis{0}).to_vector() == sums); }), joined);
}

}  // namespace

TEST_CASE("work before and after a product joins its kernel") {
  check_joined_work(default_executor());
}

TEST_CASE("an output may overlap the operands of a product") {
  check_overlap(default_executor());
  Squares s(default_executor());
  s.y.slice(0, side) = matmul(s.x | as_square, s.y.slice(0, side));
  CHECK(s.y.slice(0, side).to_vector() == host_product<float>(s.a, s.b, {side, 1, side}));
}

TEST_CASE("a product that cannot be joined is computed once for each call") {
  Squares s(default_executor());
  const auto product = matmul(s.x | as_square, s.y | as_square);
  const auto count = [&](const std::function<void()>& work) {
    return contractions_in(s.executor, work);
  };
  CHECK(count([&] { s.out = product - (product | views::transpose); }) == 1);
  CHECK(s.out.get(1) == s.ab[1] - s.ab[side]);
  CHECK(count([&] { CHECK(sum(product) == std::accumulate(s.ab.begin(), s.ab.end(), 0.0f)); }) ==
        1);
  const auto row_sum = [&](auto row) {
    Var<float> total = 0;
    loop(0, side, [&](auto k) { total += product(row, k); });
    return row > 0 ? Value<float>(total) : product(0, 1);
  };
  CHECK(count([&] { tabulate(s.out.slice(0, side), row_sum); }) == 1);
  CHECK(s.out.get(0) == s.ab[1]);
  CHECK(s.out.get(1) == std::accumulate(&s.ab[side], &s.ab[2 * side], 0.0f));
  CHECK(count([&] { s.out = matmul(product, product); }) == 2);
  CHECK(s.out.to_vector() == host_product<float>(s.ab, s.ab, square_sizes));
  CHECK(product(1, 2) == s.ab[side + 2]);
}

TEST_CASE("a kept product follows its operands, in fuse too") {
  Squares s(default_executor());
  const auto product = matmul(s.x | as_square, s.y | as_square);
  const float total = std::accumulate(s.ab.begin(), s.ab.end(), 0.0f);
  const auto [before, after] = fuse([&] {
    auto first = async::sum(product);
    s.x *= 2;
    return std::pair(std::move(first), async::sum(product));
  });
  CHECK(before.get() == total);
  CHECK(after.get() == 2 * total);
}

TEST_CASE("a reduction along an axis of a product joins its kernel", "[races]") {
  check_joined_reductions(default_executor());
}

TEST_CASE("checked mode finds a bad index in an operand", "[slow]") {
  Executor executor(default_executor().device());
  executor.set_checked(true);
  Squares s(executor);
  const auto past_end = s.x | views::gather(views::iota(std::size_t{8}, side * side + 8));
  CHECK_ERROR(s.out = matmul(past_end | as_square, s.y | as_square), UsageError,
              says("out of range"));
}

TEST_CASE("products join other work in the GPU's form too", "[slow]") {
  check_joined_work(executor(Form::gpu));
  check_overlap(executor(Form::gpu));
  check_joined_reductions(executor(Form::gpu));
}
