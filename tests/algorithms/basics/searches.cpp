// Searches, comparisons and extremes against the standard library.
#include <algorithm>
#include <cmath>

#include "tests/ranges/data.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

}  // namespace

TEST_CASE("find gives the first of several hits, wherever it is", "[races]") {
  for_each_form([](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      Buffer<std::uint8_t> x(e, std::vector<std::uint8_t>(n));
      CHECK(kiln::find(x, 1) == n);
      if (n == 0) continue;
      auto places = random_vector<std::size_t>(6, n, 0, n - 1);
      places.insert(places.end(), {0, n - 1});
      std::sort(places.rbegin(), places.rend());
      for (const std::size_t place : places) {
        x.set(place, 1);
        CHECK(kiln::find(x, 1) == place);
      }
    }
  });
}

TEST_CASE("Predicates over a range") {
  const Buffer<Reading> x{{1, 0.5f}, {2, 1.5f}, {3, 2.5f}, {2, 1.5f}};
  CHECK(kiln::find(x, {2, 1.5f}) == 1);
  for (const float limit : {0.0f, 2.0f, 3.0f}) {
    const auto below = [=](auto r) { return r.level < limit; };
    CHECK(kiln::find_if_not(x, below) == (limit == 0 ? 0 : limit == 2 ? 2 : 4));
    CHECK(kiln::all_of(x, below) == (limit == 3));
    CHECK(kiln::any_of(x, below) == (limit != 0));
    CHECK(kiln::none_of(x, below) == (limit == 0));
    CHECK(kiln::async::all_of(x, below).get() == (limit == 3));
    CHECK(kiln::async::any_of(x, below).get() == (limit != 0));
    CHECK(kiln::all_of(x | views::filter(below), [](auto r) { return r.sensor < 3; }) ==
          (limit != 3));
    CHECK(kiln::is_partitioned(x, below) == (limit != 2));
  }
  CHECK(kiln::all_of(x | views::take(0), &Reading::sensor));
}

TEST_CASE("Searches for neighbours, patterns and runs", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      const auto host = random_vector<std::int16_t>(n, n, 0, 2);
      const auto at = [&](auto found) { return static_cast<std::size_t>(found - host.begin()); };
      Guarded guarded(host, e);
      const auto x = guarded.view();
      CHECK(kiln::adjacent_find(x) == at(std::ranges::adjacent_find(host)));
      for (const int m : {0, 1, 2, 5, 11}) {
        CAPTURE(n, m);
        const auto pattern = random_vector<std::int16_t>(m, m, 0, 2);
        const Buffer<std::int16_t> y(e, pattern);
        CHECK(kiln::search(x, y) ==
              at(std::search(host.begin(), host.end(), pattern.begin(), pattern.end())));
        CHECK(kiln::find_end(x, y) ==
              at(std::find_end(host.begin(), host.end(), pattern.begin(), pattern.end())));
        CHECK(kiln::search_n(x, m, 1) == at(std::search_n(host.begin(), host.end(), m, 1)));
      }
    }
  });
}

TEST_CASE("Comparisons of two ranges") {
  const auto a = random_vector<std::int64_t>(sized(70'001, 301), 1, -99, 99);
  const Buffer<std::int64_t> x(a);
  for (const std::size_t size : {std::size_t{0}, a.size() / 2, a.size()}) {
    for (const int change : {0, -1, 1}) {
      std::vector<int> b(a.begin(), a.begin() + size);
      if (size != 0) b[size * 2 / 3] += change;
      const Buffer<int> y(b);
      CHECK(a.begin() + kiln::mismatch(x, y) == std::ranges::mismatch(a, b).in1);
      CHECK(kiln::equal(x, y) == std::ranges::equal(a, b));
      CHECK(kiln::async::equal(x, y).get() == std::ranges::equal(a, b));
      CHECK(kiln::lexicographical_compare(x, y) == std::ranges::lexicographical_compare(a, b));
      CHECK(kiln::lexicographical_compare(y, x) == std::ranges::lexicographical_compare(b, a));
    }
  }
}

TEST_CASE("Extremes break ties as the standard does", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      CAPTURE(n);
      const auto host = random_vector<int>(n, n, -500, 500);
      const auto at = [&](auto found) { return static_cast<std::size_t>(found - host.begin()); };
      const Buffer<int> x(e, host);
      const auto nearer = [](auto a, auto b) { return a * a < b * b; };
      const auto [least, greatest] = std::minmax_element(host.begin(), host.end());
      CHECK(kiln::minmax_element(x) == std::pair{at(least), at(greatest)});
      CHECK(kiln::max_element(x, nearer) == at(std::ranges::max_element(host, nearer)));
    }
  });
  const Buffer<float> y{2, -1, -1, not_a_number, -5, not_a_number};
  CHECK(kiln::min_element(y.slice(0, 3)) == 1);
  CHECK(kiln::min_element(y.slice(0, 6)) == 3);
}

TEST_CASE("Binary searches for a range of values", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    const auto values = random_vector<int>(sized(1001, 37), 1, -2001, 2001);
    const Buffer<int> wanted(e, values);
    for (const std::size_t n : sizes()) {
      CAPTURE(n);
      auto host = random_vector<std::int16_t>(n, n, -2000, 2000);
      std::ranges::sort(host);
      std::vector<std::uint32_t> lower, upper;
      std::vector<bool> present;
      for (const int v : values) {
        lower.push_back(std::ranges::lower_bound(host, v) - host.begin());
        upper.push_back(std::ranges::upper_bound(host, v) - host.begin());
        present.push_back(lower.back() != upper.back());
      }
      Guarded x(host, e);
      Buffer<std::uint32_t> first(e, values.size()), last(e, values.size());
      kiln::equal_range(x.view(), wanted, first, last);
      CHECK_SAME(first.to_vector(), lower);
      CHECK_SAME(last.to_vector(), upper);
      Buffer<bool> found(e, values.size());
      kiln::binary_search(x.view(), wanted, found);
      CHECK_SAME(found.to_vector(), present);
    }
  });
}

TEST_CASE("Sorted floats end in their NaNs, for is_sorted and the binary searches too") {
  const Buffer<float> x{1, 2, 2, 4, not_a_number, not_a_number};
  CHECK(kiln::is_sorted(x));
  CHECK(kiln::is_sorted_until(Buffer<float>{1, not_a_number, 0}) == 2);
  CHECK(kiln::lower_bound(x, 2) == 1);
  CHECK(kiln::upper_bound(x, 9) == 4);
  CHECK(kiln::equal_range(x, not_a_number) == std::pair<std::size_t, std::size_t>{4, 6});
  CHECK(kiln::binary_search(x, 4));
  CHECK(!kiln::binary_search(x, 5));
  CHECK(kiln::partition_point(x, [](auto v) { return v < 3; }) == 3);

  Buffer<std::uint8_t> out(2);
  kiln::lower_bound(Buffer<int>{9, 5, 5, 1}, Buffer<int>{5, 0}, out, std::greater<>{});
  CHECK(out.to_vector() == std::vector<std::uint8_t>{1, 4});
  kiln::upper_bound(views::iota(0, 255), Buffer<int>{5, 999}, out);
  CHECK(out.to_vector() == std::vector<std::uint8_t>{6, 255});
  CHECK_ERROR(kiln::upper_bound(views::iota(0, 256), Buffer<int>{5, 999}, out), UsageError,
              says("position 256") && says("at most 255"));
}

TEST_CASE("Positions above 2^32", "[.large]") {
  const std::size_t n = (std::size_t{1} << 32) + 1001;
  Buffer<std::uint8_t> x(n, 1);
  kiln::fill(x | views::drop(n - 7), 2);
  CHECK(kiln::count(x, 1) == n - 7);
  CHECK(kiln::find(x, 2) == n - 7);
  CHECK(kiln::find(x, 3) == n);
  CHECK(kiln::max_element(x) == n - 7);
  CHECK(kiln::lower_bound(x, 2) == n - 7);
  CHECK(kiln::search_n(x, 7, 2) == n - 7);
  CHECK(kiln::is_sorted(x));
  CHECK(kiln::sum(x | views::enumerate | views::filter([](auto, auto v) { return v == 2; }) |
                  views::transform([](auto i, auto) { return i; })) == 7 * std::int64_t(n - 4));
  kiln::reverse(x);
  CHECK(kiln::is_sorted_until(x) == 7);
  kiln::rotate(x, 8);
  CHECK(kiln::find(x, 2) == n - 8);
}
