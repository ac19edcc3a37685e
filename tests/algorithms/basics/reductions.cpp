// Reductions of filtered views, and those that leave their result on the device.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/ranges/data.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::Scalar;
using kiln::UsageError;
namespace views = kiln::views;

TEST_CASE("A filtered chain is summed in one pass, with no temporary") {
  kiln::Executor e(kiln::default_executor().device());
  const std::size_t n = sized(1 << 20, 1 << 9);
  const auto a = random_vector<int>(n, 1, -1000, 1000);
  const auto b = random_vector<std::int8_t>(n, 2, -3, 3);
  const Buffer<int> x(e, a);
  const Buffer<std::int8_t> y(e, b);
  const auto before = e.stats();
  const auto total =
      kiln::sum(views::zip(x, y) | views::filter([](auto, auto d) { return d != 0; }) |
                views::transform([](auto v, auto d) { return v / d; }) |
                views::filter([](auto q) { return q > -50; }));
  std::int64_t expected = 0;
  for (std::size_t i = 0; i < n; ++i) expected += b[i] != 0 && a[i] / b[i] > -50 ? a[i] / b[i] : 0;
  CHECK(total == expected);
  CHECK(e.stats().launches - before.launches <= 2);
  CHECK(e.stats().peak_bytes - before.used_bytes < n / 16 + 4096);
}

TEST_CASE("A filtered reduction keeps order, and its operator sees only kept elements", "[races]") {
  using Affine = std::pair<std::uint32_t, std::uint32_t>;
  const auto compose = [](auto f, auto g) {
    return kiln::make_pair(f.first * g.first, f.second * g.first + g.second);
  };
  const auto affine = [](auto v) { return kiln::make_pair(v | 1u, v >> 3); };
  for_each_form([&](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      const auto host = random_vector<std::uint32_t>(n, n);
      Guarded x(host, e);
      for (const std::uint32_t limit : {0u, 1u << 20, 1u << 31}) {
        CAPTURE(n, limit);
        const auto below = [=](auto v) { return v < limit; };
        Affine expected{3, 5};
        for (const auto v : host) expected = below(v) ? compose(expected, affine(v)) : expected;
        CHECK(kiln::transform_reduce(x.view() | views::filter(below), Affine{3, 5}, compose,
                                     affine) == expected);
      }
    }
  });
}

TEST_CASE("copy takes what a filter keeps", "[races]") {
  const auto host = random_vector<int>(sized(70'001, 301), 1, -9, 9);
  const auto chain = Buffer<int>(host) | views::filter([](auto v) { return v != 0; }) |
                     views::transform([](auto v) { return 1000 / v; });
  std::vector<int> expected;
  for (const int v : host) {
    if (v != 0) expected.push_back(1000 / v);
  }
  Buffer<int> out(expected.size());
  CHECK(kiln::copy(chain, out) == expected.size());
  CHECK_ERROR(kiln::copy(chain, out | views::drop(1)), UsageError, says("wrote none"));
  CHECK_SAME(out.to_vector(), expected);
}

TEST_CASE("Extremes and counts of a filtered view") {
  const Buffer<int> x{-7, 4, -3, 9, -3};
  const auto below = [&](int limit) {
    return x | views::filter([=](auto v) { return v < limit; });
  };
  CHECK(kiln::max_value(below(0)) == -3);
  CHECK_ERROR(kiln::max_value(below(-7)), UsageError, says("max_value of an empty range"));
  CHECK(kiln::count(below(0), -3) == 2);
  CHECK(kiln::count(below(0), 4) == 0);
}

TEST_CASE("inner_product") {
  const auto a = random_vector<int>(sized(100'003, 99), 1, -(1 << 20), 1 << 20);
  const auto b = random_vector<int>(a.size(), 2, -(1 << 20), 1 << 20);
  const Buffer<int> x(a), y(b);
  CHECK(kiln::inner_product(x, y) == std::inner_product(a.begin(), a.end(), b.begin(),
                                                        std::int64_t{0}, std::plus<>{},
                                                        std::multiplies<std::int64_t>{}));
  CHECK(kiln::inner_product(x, y, 5, std::plus<>{}, std::less<>{}) ==
        std::inner_product(a.begin(), a.end(), b.begin(), 5, std::plus<>{}, std::less<>{}));
  CHECK_ERROR(kiln::inner_product(x, y | views::take(1)), UsageError, says("inner_product"));
}

TEST_CASE("Scalars stay on the device through arithmetic, expressions and lambdas", "[races]") {
  Buffer<float> x{3, 0, 4};
  Scalar<float> norm = kiln::sqrt(kiln::async::sum(x * x));
  const Scalar<float> kept = norm;
  x *= 10.0f / norm;
  norm = Scalar<float>(2);
  kiln::transform(x, x, [&](auto v) { return v > *kept ? v / *norm : v - *norm; });
  CHECK(x.to_vector() == std::vector{3.0f, -2.0f, 4.0f});
  CHECK(kept.get() == 5);
  CHECK(kiln::async::count(x, kiln::async::max_value(x)).get() == 1);
  CHECK((kept > 1 && -kept < norm).get());

  const auto unread = [&](auto v) { return v * *(norm + norm); };
  CHECK_ERROR(kiln::transform(x, x, unread), UsageError, says("read a kiln::Scalar with *"));
}

TEST_CASE("A reduction runs on the executor given first, or on that of an empty buffer") {
  kiln::Executor& e = executor(Form::cpu_scalar);
  const auto odd = views::iota(0, 10) | views::filter([](auto v) { return v % 2; });
  const auto total = kiln::async::sum(e, odd);
  CHECK(total.executor() == e);
  CHECK(total.get() == 25);
  const auto none = kiln::async::reduce(Buffer<int>(e), 42);
  CHECK(none.executor() == e);
  CHECK(none.get() == 42);
  CHECK_ERROR(total + Scalar<int>(1), UsageError, says("two executors"));
}
