// Reductions, in every form of their skeleton.
#include <numeric>

#include "runtime/exec/mailbox.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

std::vector<std::size_t> fold_sizes() {
  if (simulated()) return {1, 33, 4097, 9000};
  return {1, 2, 15, 17, 33, 511, 4095, 4097, 8191, 8193, 82'369, 1'300'003};
}

}  // namespace

TEST_CASE("without a start, a reduction and a scan start from zero") {
  Buffer<int> x = {3, 4, 5};
  CHECK(kiln::reduce(x) == 12);
  kiln::exclusive_scan(x, x);
  CHECK(x.to_vector() == std::vector{0, 3, 7});
}

TEST_CASE("sums are right at every size and offset", "[races]") {
  const auto values = random_vector<int>(fold_sizes().back() + 1, 1);
  for_each_form([&](const Executor& e) {
    const Buffer<int> x(e, values);
    CHECK(sum(x.slice(1, 0)) == 0);
    for (const std::size_t n : fold_sizes()) {
      const std::size_t first = n % 3 == 0 ? 1 : 0;
      INFO(n << " elements from " << first);
      CHECK(sum(x.slice(first, n)) ==
            std::accumulate(&values[first], &values[first] + n, std::int64_t{0}));
    }
  });
}

TEST_CASE("an operator that does not commute keeps its order, and sees init once", "[races]") {
  using Map = Vec<unsigned, 2>;
  const auto then = [](auto f, auto g) { return make<Map>(g.x * f.x, g.x * f.y + g.y); };
  std::vector<Map> maps;
  for (const unsigned bits : random_vector<unsigned>(fold_sizes().back(), 2))
    maps.push_back({bits | 1, bits});
  for_each_form([&](const Executor& e) {
    const Buffer<Map> x(e, maps);
    for (const std::size_t n : fold_sizes()) {
      INFO(n << " elements");
      const Map expected = std::accumulate(maps.data(), maps.data() + n, Map{3, 5}, then);
      CHECK(same_bits(reduce(x.slice(0, n), Map{3, 5}, then), expected));
    }
  });
}

TEST_CASE("float sums count every one, and repeat") {
  for (const std::size_t n : {4097, 82'369}) CHECK(sum(Buffer<float>(n, 1)) == float(n));
  const Buffer<float> x(random_vector<float>(1'000'003, 3));
  const float first = sum(x);
  for (int k = 0; k < 5; ++k) CHECK(same_bits(sum(x), first));
}

TEST_CASE("the accumulator has the type of op(init, element)") {
  const Buffer<float> halves(5, 0.5F);
  const auto total = reduce(halves, 0, std::plus<>{});
  static_assert(std::same_as<decltype(total), const float>);
  CHECK(total == 2.5F);
  CHECK(reduce(halves.slice(0, 0), 7.0F, std::multiplies<float>{}) == 7);
  CHECK(sum(Buffer<std::uint8_t>(1000, 255)) == 255'000);
}

TEST_CASE("extremes handle negative numbers, infinities and NaN") {
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    CHECK(max_value(Buffer<int>(e, {-5, -2, -9})) == -2);
    std::vector<float> values(1000, -INFINITY);
    CHECK(max_value(Buffer(e, values)) == -INFINITY);
    values[700] = -3;
    CHECK(max_value(Buffer(e, values)) == -3);
    values[333] = NAN;
    CHECK(std::isnan(max_value(Buffer(e, values))));
    CHECK(std::isnan(min_value(Buffer(e, values))));
    CHECK(std::isnan(max_value(Buffer(e, std::vector<float>(10, NAN)))));
    CHECK_ERROR(min_value(Buffer<float>(e)), UsageError, says("empty"));
  });
}

TEST_CASE("a reduction's result can be read at any later time, however large it is") {
  for_each_form({Form::native, Form::gpu}, [](const Executor& e) {
    const Buffer<int> x(e, std::vector<int>(2 * detail::mailbox_slots, 1));
    std::vector<Scalar<std::int64_t>> sums;
    for (std::size_t n = 1; n <= x.size(); ++n) sums.push_back(async::sum(x.slice(0, n)));
    std::vector<std::int64_t> read, expected(sums.size());
    for (const auto& one : sums) read.push_back(one.get());
    std::iota(expected.begin(), expected.end(), 1);
    CHECK(read == expected);

    using Wide = std::array<int, detail::mailbox_words + 1>;
    const auto last = [](auto, auto b) { return b; };
    std::vector<Wide> rows(3000);
    rows.back().fill(7);
    CHECK(reduce(Buffer(e, rows), Wide{}, last) == rows.back());
  });
}

TEST_CASE("a reduction takes an expression without a temporary") {
  const Executor e(default_device());
  const std::size_t n = 100'000;
  const Buffer<int> x(e, std::vector<int>(n, 3));
  CHECK(count_if(x * x, [](auto v) { return v > 8 && v < 10; }) == n);
  CHECK(transform_reduce(x - 1, 1, maximum{}, [](auto v) { return v * 4; }) == 8);
  CHECK(e.stats().peak_bytes < n * sizeof(int) * 3 / 2);
}
