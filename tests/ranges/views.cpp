// Views against range-v3: as inputs, as outputs and inside lambdas.
#include <range/v3/view/drop.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>

#include <climits>

#include "tests/ranges/data.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;
namespace rv = ranges::views;

TEST_CASE("iota and repeat") {
  CHECK(views::iota(-2, 3).to_vector() == std::vector{-2, -1, 0, 1, 2});
  CHECK(views::iota(7, 7).to_vector().empty());
  CHECK(views::iota(INT_MIN, INT_MAX).size() == UINT_MAX);
  CHECK(views::iota(INT_MAX - 2, INT_MAX).to_vector() == std::vector{INT_MAX - 2, INT_MAX - 1});
  STATIC_REQUIRE(std::same_as<decltype(views::iota(0, std::size_t{1}))::value_type, std::size_t>);
  CHECK(views::repeat(Reading{3, 0.5f}, 2).to_vector() == std::vector<Reading>(2, {3, 0.5f}));
  CHECK_ERROR(views::iota(3, 2), UsageError, says("from 3 to 2"));
  CHECK_ERROR(views::repeat(1, -4), UsageError, says("-4"));
}

TEST_CASE("A chain of selecting views reads and writes what range-v3 does", "[races]") {
  const auto chain = views::drop(3) | views::stride(3) | views::reverse | views::take(2000);
  for_each_form({Form::native, Form::gpu}, [&](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      CAPTURE(n);
      auto host = random_vector<std::int16_t>(n, n);
      auto expected = host | rv::drop(3) | rv::stride(3) | rv::reverse | rv::take(2000);
      Guarded x(host, e);
      CHECK_SAME((x.view() | chain).to_vector(), listed<std::int16_t>(expected));
      (x.view() | chain) += 7;
      for (auto& v : expected) v = static_cast<std::int16_t>(v + 7);
      CHECK_SAME(x.read(), host);
    }
  });
  CHECK_ERROR(views::iota(0, 4) | views::stride(0), UsageError, says("at least 1"));
}

TEST_CASE("take and drop cut buffers, zips and expressions") {
  Buffer<int> a{1, 2, 3, 4, 5};
  Buffer<float> b{10, 20, 30, 40, 50};
  STATIC_REQUIRE(std::same_as<decltype(a | views::take(2)), kiln::View<int>>);
  CHECK((a | views::take(9)).size() == 5);
  CHECK((a | views::drop(9)).empty());
  CHECK((a * b).to_vector() == std::vector<float>{10, 40, 90, 160, 250});
  CHECK((a * b | views::drop(1) | views::take(2)).to_vector() == std::vector{40.0f, 90.0f});
  CHECK((views::zip(a, b) | views::drop(4)).to_vector() == std::vector{std::tuple{5, 50.0f}});
}

TEST_CASE("A transform into a zip writes every output from one kernel", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      CAPTURE(n);
      auto bytes = random_vector<std::uint8_t>(n, 1);
      auto wide = random_vector<std::int64_t>(n, 2, -1000, 1000);
      Buffer<std::uint8_t> a(e, bytes);
      Buffer<std::int64_t> b(e, wide);
      Buffer<Reading> c(e, n);
      const auto before = e.stats();
      kiln::transform(views::zip(a, b), views::zip(b, a, c), [](auto x, auto y) {
        return kiln::make_tuple(x * y, x ^ 1, kiln::make<Reading>(x, y));
      });
      CHECK(e.stats().launches - before.launches == (n != 0));
      std::vector<Reading> readings;
      for (std::size_t i = 0; i < n; ++i) {
        readings.push_back({bytes[i], static_cast<float>(wide[i])});
        wide[i] *= bytes[i];
        bytes[i] ^= 1;
      }
      CHECK_SAME(a.to_vector(), bytes);
      CHECK_SAME(b.to_vector(), wide);
      CHECK_SAME(c.to_vector(), readings);
    }
  });
  CHECK_ERROR(views::zip(Buffer<int>(3), Buffer<int>(4)), UsageError, says("3 and 4"));
}

TEST_CASE("A view that overlaps its output acts as if it were read first", "[races]") {
  const int n = static_cast<int>(sized(20001, 301));
  Buffer<int> x(views::iota(0, n));
  x = x | views::reverse;
  CHECK_SAME(x.to_vector(), listed<int>(rv::iota(0, n) | rv::reverse));
  x = x | views::gather(x);
  CHECK_SAME(x.to_vector(), listed<int>(rv::iota(0, n)));
}

TEST_CASE("for_each changes elements through enumerate, zip and filter", "[races]") {
  const Buffer<int> step{5, 6, 7, 8};
  Buffer<int> x{1, 2, 3, 4};
  kiln::for_each(x | views::enumerate, [](auto i, auto& v) { v += 10 * i; });
  CHECK(x.to_vector() == std::vector{1, 12, 23, 34});
  kiln::for_each(views::zip(x, step) | views::filter([](auto v, auto) { return v % 2 == 0; }),
                 [](auto& v, auto by) { v -= by; });
  CHECK(x.to_vector() == std::vector{1, 6, 23, 26});
  CHECK_ERROR(kiln::for_each(views::zip(x, step), [](auto, auto& by) { by = 0; }), UsageError,
              says("cannot be written"));
}

TEST_CASE("Views own their storage, and are indexed inside lambdas") {
  const auto squares = Buffer<int>{1, 2, 3} | views::transform([](auto v) { return v * v; });
  Buffer<int> out(3, 0);
  const auto backwards = out | views::reverse;
  const auto body = [=](auto i) { backwards[i] = squares[i] + 1; };
  kiln::for_each(views::iota(0, 3), body);
  CHECK(out.to_vector() == std::vector{10, 5, 2});
  out.set(2, 0);
  body(0);
  CHECK(out.get(2) == 2);
}

TEST_CASE("Checked mode reports a bad index of gather") {
  kiln::Executor e(kiln::default_executor().device());
  e.set_checked(true);
  const Buffer<int> x(e, {1, 2, 3});
  CHECK_ERROR((x | views::gather(Buffer<int>(e, {0, 7}))).to_vector(), UsageError,
              says("Index 7 is out of range for 3"));
}

TEST_CASE("A view of one's own, as the manual writes it, reads and writes with overlap resolved") {
  const auto differences = [](auto range) {
    return views::iota(std::size_t{1}, range.size()) |
           views::transform([=](auto i) { return range[i] - range[i - 1]; });
  };
  const auto rotated = [](auto range, std::size_t by) {
    const std::size_t n = range.size();
    return range | views::gather(views::iota(std::size_t{0}, n) |
                                 views::transform([=](auto i) { return (i + by) % n; }));
  };
  Buffer<int> x = {1, 4, 9, 16, 25};
  rotated(x.view(), 2) = x;
  CHECK(x.to_vector() == std::vector{16, 25, 1, 4, 9});
  x.slice(1, 4) = differences(x.view());
  CHECK(x.to_vector() == std::vector{16, 9, -24, 3, 5});
}
