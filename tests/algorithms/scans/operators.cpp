// What folds make of their operator: its accumulator, its grouping and its place in the call.
#include <complex>

#include "support.hpp"

namespace scans {

using kiln::Axis;
using Longs = std::vector<std::int64_t>;

TEST_CASE("Under the default +, a fold is as wide as its output", "[folds]") {
  constexpr std::int64_t big = 2'000'000'000;
  Buffer<int> x(3, big), keys(3, 7), key(1);
  Buffer<std::int64_t> out(3);
  const auto first = out.slice(0, 1);
  CHECK(kiln::reduce_by_key(keys, x, key, first) == 1);
  CHECK(out.get(0) == 3 * big);
  kiln::inclusive_scan(x, out);
  CHECK(out.to_vector() == Longs{big, 2 * big, 3 * big});
  kiln::exclusive_scan_by_key(keys, x, out, 1);
  CHECK(out.to_vector() == Longs{1, big + 1, 2 * big + 1});
  kiln::segmented_reduce(x, Buffer<int>{0, 3}, first, 0);
  CHECK(out.get(0) == 3 * big);
  kiln::inclusive_scan(x | kiln::views::reshape(1, 3), out, Axis{1});
  CHECK(out.to_vector() == Longs{big, 2 * big, 3 * big});

  using kiln::Vec;
  using kiln::detail::AccumulatorFor;
  using Plus = std::plus<>;
  using Complex = std::complex<float>;
  static_assert(std::same_as<AccumulatorFor<Plus, int, int, float>, std::int64_t>);
  static_assert(std::same_as<AccumulatorFor<Plus, int, double, float>, double>);
  static_assert(std::same_as<AccumulatorFor<Plus, int, std::uint8_t, std::uint8_t>, int>);
  static_assert(std::same_as<AccumulatorFor<std::plus<int>, int, int, std::int64_t>, int>);
  static_assert(std::same_as<AccumulatorFor<Plus, Vec<float, 2>, Vec<float, 2>, Vec<double, 2>>,
                             Vec<double, 2>>);
  static_assert(std::same_as<AccumulatorFor<Plus, Complex, Complex, std::complex<double>>,
                             std::complex<double>>);

  if (!kiln::test::has_doubles()) return;
  Buffer<double> precise(2);
  kiln::inclusive_scan(Buffer<float>{1e8F, 1}, precise);
  CHECK(precise.get(1) == 100'000'001);
}

TEST_CASE("Thrust's order of operator and key test throws", "[folds]") {
  Buffer<int> keys{1, 1, 2}, x{3, 0, 5}, keys_out(3), out(3, 9);
  const auto cure = says("(op, same)");
  CHECK_ERROR(kiln::reduce_by_key(keys, x, keys_out, out, std::equal_to<int>{}, std::plus<int>{}),
              UsageError, says("reduce_by_key") && cure);
  CHECK_ERROR(kiln::inclusive_scan_by_key(keys, x, out, std::equal_to<>{}), UsageError, cure);
  const auto same_ten = [](auto a, auto b) { return a / 10 == b / 10; };
  const auto add = [](auto a, auto b) { return a + b; };
  CHECK_ERROR(kiln::exclusive_scan_by_key(keys, x, out, 0, same_ten, add), UsageError, cure);
  CHECK_ERROR(kiln::inclusive_scan_by_key(keys, x, out, std::less<>{}, add), UsageError, cure);
  CHECK_ERROR(kiln::inclusive_scan_by_key(keys, x > 0, out, std::equal_to<>{}, std::logical_or<>{}),
              UsageError, cure);
  CHECK(out.to_vector() == std::vector{9, 9, 9});

  // An operator may still return a bool, and a key test a number.
  const auto both = [](auto a, auto b) { return a && b; };
  kiln::inclusive_scan_by_key(keys, x, out, both, [](auto a, auto b) { return 1 - (b - a); });
  CHECK(out.to_vector() == std::vector{1, 0, 1});
  kiln::inclusive_scan_by_key(keys, x > 3, out, std::equal_to<>{});
  CHECK(out.to_vector() == std::vector{0, 1, 1});
}

TEST_CASE("Only arithmetic that is not associative runs serially", "[folds]") {
  const auto serial = []<class T>(T, const auto& op) {
    return kiln::detail::fold_order<T>(op) == kiln::detail::FoldOrder::serial;
  };
  CHECK(serial(0, [](auto a, auto b) { return a / b; }));
  CHECK(serial(0, [](auto a, auto b) { return a % b; }));
  CHECK(serial(0.0F, [](auto a, auto b) { return a + b * b; }));
  CHECK(serial(0U, kiln::function([](auto a, auto b) { return a * 31 + b; })));
  CHECK(serial(kiln::Vec<float, 2>{}, [](auto a, auto b) { return a - b; }));
  CHECK(serial(std::complex<float>{}, std::divides<>{}));
  CHECK(!serial(false, std::minus<bool>{}));
  CHECK(!serial(0, [](auto, auto b) { return b; }));
  CHECK(!serial(0, [](auto a, auto b) { return a * b % 7; }));
  CHECK(!serial(0, [](auto a, auto b) { return a + b >= 3 ? a + b - 3 : a + b; }));
  CHECK(!serial(0.0F, [](auto a, auto b) { return a * b / (a + b); }));
  CHECK(!serial(std::complex<float>{}, [](auto a, auto b) { return a * b; }));
}

TEST_CASE("An operator that is not associative folds from left to right", "[folds]") {
  CHECK(kiln::reduce(Buffer<int>{2, 4, 8}, 1024, std::divides<int>{}) == 16);
  const auto kept = Buffer<int>{30, 0, 7} | kiln::views::filter([](auto v) { return v != 0; });
  CHECK(kiln::reduce(kept, 100, std::modulus<>{}) == 3);

  const std::size_t n = 100'002;
  const auto host = random_vector<int>(n, 1, 0, 99);
  const std::minus<> minus;
  std::vector<int> prefixes(n), columns(n), column_totals = {5, 5};
  std::partial_sum(host.begin(), host.end(), prefixes.begin(), minus);
  for (std::size_t i = 0; i < n; ++i) {
    columns[i] = std::exchange(column_totals[i % 2], column_totals[i % 2] - host[i]);
  }
  kiln::test::for_each_form({Form::native, Form::gpu_group_64}, [&](Executor& e) {
    Buffer<int> x(e, host), out(e, n), key(e, 1), total(e, 1);
    kiln::inclusive_scan(x, out, minus);
    CHECK_HOLDS(out, prefixes);
    kiln::inclusive_scan(x | kiln::views::reshape(1, n), out, Axis{1}, minus);
    CHECK_HOLDS(out, prefixes);
    kiln::segmented_reduce(x, Buffer<std::size_t>(e, {1, n}), total, host[0], minus);
    CHECK(total.get(0) == prefixes.back());
    if (&e != &kiln::default_executor()) return;

    kiln::reduce_by_key(kiln::views::repeat(7, n), x, key, total, minus);
    CHECK(total.get(0) == prefixes.back());
    const auto matrix = x | kiln::views::reshape(n / 2, 2);
    CHECK_HOLDS(kiln::reduce(matrix, Axis{0}, 5, minus), column_totals);
    kiln::exclusive_scan(matrix, out, Axis{0}, 5, minus);
    CHECK_HOLDS(out, columns);
  });
}

TEST_CASE("A team widens a scan too, and refuses an operator that is not associative", "[folds]") {
  const kiln::Team team(std::vector{kiln::default_executor(), Executor(kiln::default_device())});
  constexpr std::int64_t big = 2'000'000'000;
  const kiln::Distributed<int> x(team, std::vector<int>(4, big));
  kiln::Distributed<std::int64_t> sums(team, 4);
  kiln::inclusive_scan(x, sums);
  CHECK(sums.to_vector() == Longs{big, 2 * big, 3 * big, 4 * big});
  CHECK_ERROR(kiln::reduce(x, 0, std::minus<>{}), UsageError, says("not associative"));
}

}  // namespace scans
