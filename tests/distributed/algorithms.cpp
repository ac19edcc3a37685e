// Reductions, scans, copy_if, histograms and sorts of distributed ranges, against the standard's.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "tests/distributed/support.hpp"

namespace kiln::test {
namespace {

// A word is the map x -> a * x + b on 16 bits, with an odd `a`. Composing them does not commute.
constexpr auto compose = [](auto f, auto g) {
  return ((f >> 16U | 1U) * (g >> 16U | 1U)) << 16U | (((g >> 16U | 1U) * f + g) & 0xFFFFU);
};

TEST_CASE("without a start, a reduction and a scan start from zero") {
  for_each_cut(3, [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, Words{3, 4, 5});
    CHECK(kiln::reduce(x) == 12);
    kiln::exclusive_scan(x, x);
    CHECK(x.to_vector() == Words{0, 3, 7});
  });
}

TEST_CASE("reductions and scans keep the order of the elements") {
  for (const std::size_t n : {0, 3, 5000}) {
    const Words host = random_vector<Word>(n, 1);
    Words inclusive(n), exclusive(n);
    std::partial_sum(host.begin(), host.end(), inclusive.begin(), compose);
    Word total = 9;
    for (std::size_t i = 0; i < n; ++i)
      exclusive[i] = std::exchange(total, compose(total, host[i]));
    for_each_cut(n, [&](const Team& team, const Sizes& sizes) {
      auto x = cut(team, sizes, host);
      auto y = x.clone();
      CHECK(reduce(x, 9U, compose) == total);
      inclusive_scan(x, y, compose);
      CHECK(y.to_vector() == inclusive);
      exclusive_scan(x, x, 9U, compose);
      CHECK(x.to_vector() == exclusive);
      if (n == 0) return;
      inclusive_scan(cut(team, sizes, host), y, compose, 9U);
      CHECK(y.get(n - 1) == total);
    });
  }
}

TEST_CASE("group_by gives each key to one member, however the rows are cut") {
  for (const auto& [n, highest] : {std::pair<std::size_t, Word>{0, 0}, {3000, 2}, {3000, 900}}) {
    const Words keys = random_vector<Word>(n, 1, 0, highest), values = random_vector<Word>(n, 2);
    std::map<Word, std::uint64_t> expected;
    for (std::size_t i = 0; i < n; ++i) expected[keys[i]] += values[i];
    for_each_cut(n, [&](const Team& team, const Sizes& sizes) {
      const auto [found, sums] = kiln::group_by(cut(team, sizes, keys), cut(team, sizes, values));
      const auto all_keys = found.to_vector();
      const auto all_sums = sums.to_vector();
      std::map<Word, std::uint64_t> got;
      for (std::size_t k = 0; k < all_keys.size(); ++k) got[all_keys[k]] = all_sums[k];
      CHECK((got == expected && all_keys.size() == expected.size()));
    });
  }
}

TEST_CASE("exact_sum has the same bits on every team and partition") {
  auto values = random_vector<float>(5000, 1);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::ldexp(values[i], static_cast<int>(i % 200) - 100);
  for (std::size_t i = 100; i < 5000; ++i) values.push_back(-values[i]);
  const float alone = kiln::exact_sum(Buffer<float>(values.begin(), values.begin() + 100));
  for_each_cut(values.size(), [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, values);
    CHECK(kiln::exact_sum(x) == alone);
    x.set(0, INFINITY);
    CHECK(kiln::exact_sum(x) == INFINITY);
    x.set(x.size() - 1, -INFINITY);
    CHECK(std::isnan(kiln::exact_sum(x)));
  });
}

TEST_CASE("a scan of integers is as wide as its output") {
  using Wide = std::vector<std::int64_t>;
  constexpr std::int64_t v = -2'000'000'000;
  for_each_cut(5, [&](const Team& team, const Sizes& sizes) {
    const auto x = cut(team, sizes, std::vector<int>(5, v));
    auto y = Distributed<std::int64_t>::with_sizes(team, sizes);
    inclusive_scan(x, y);
    CHECK(y.to_vector() == Wide{v, 2 * v, 3 * v, 4 * v, 5 * v});
    inclusive_scan(x, y, std::plus<>{}, 1);
    CHECK(y.get(4) == 5 * v + 1);
    exclusive_scan(x, y);
    CHECK(y.to_vector() == Wide{0, v, 2 * v, 3 * v, 4 * v});
  });
}

TEST_CASE("sums, extremes and counts span the parts") {
  std::vector<float> host = random_vector<float>(3000, 2);
  host[700] = host[2900] = -2;
  const double exact = std::inner_product(host.begin(), host.end(), host.begin(), 0.0);
  const auto negative = [](auto v) { return v < 0; };
  for_each_cut(host.size(), [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, host);
    CHECK(inner_product(x, x) == Approx(exact));
    CHECK(min_value(x) == -2);
    CHECK(min_element(x) == 700);
    CHECK(count_if(x, negative) == static_cast<std::size_t>(std::ranges::count_if(host, negative)));
    CHECK((any_of(x, negative) && !all_of(x, negative) && !none_of(x, negative)));
    x.set(1500, NAN);
    CHECK(std::isnan(min_value(x)));
    CHECK_ERROR(max_value(x.slice(5, 0)), UsageError, says("empty"));
  });
  CHECK(sum(teams().back(), views::iota(0, 100000)) == 4999950000);
}

TEST_CASE("copy_if fills the front of any partition, and a histogram counts all parts") {
  const Words host = random_vector<Word>(2000, 3, 0, 11);
  const auto odd = [](auto v) { return v % 2U == 1U; };
  Words kept, bins(10);
  std::ranges::copy_if(host, std::back_inserter(kept), odd);
  for (Word b = 0; b < 10; ++b) bins[b] = static_cast<Word>(std::ranges::count(host, b));
  for_each_cut(host.size(), [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, host);
    Buffer<Word> own(team.local_executors()[0], 10);
    Distributed<Word> spread(team, 10);
    histogram(x, own);
    histogram(x, spread);
    CHECK(own.to_vector() == bins);
    CHECK(spread.to_vector() == bins);

    Words expected(kept.size() + 2, 77);
    auto out = cut(team, ragged(team, expected.size(), 5), expected);
    CHECK_ERROR(copy_if(x, out.slice(3, kept.size() - 1), odd), UsageError,
                says(std::to_string(kept.size())));
    CHECK(out.to_vector() == expected);
    CHECK(copy_if(x, out, odd) == kept.size());
    std::ranges::copy(kept, expected.begin());
    CHECK(out.to_vector() == expected);
    CHECK(x.slice(0, copy_if(x, x, odd)).to_vector() == kept);
  });
}

TEST_CASE("a sort is stable and keeps the size of each part, also when most keys are equal") {
  const std::size_t n = GENERATE(0, 5, 30000);
  Words positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  const Words any = random_vector<Word>(n, 4);
  Words mostly_equal = any, falling(positions.rbegin(), positions.rend());
  for (Word& key : mostly_equal) key = key % 50 == 0 ? key : 1U << 31;
  for (const Words& host : {any, mostly_equal, falling}) {
    Words order = positions, sorted = host;
    std::ranges::stable_sort(order, {}, [&](Word i) { return host[i]; });
    std::ranges::sort(sorted);
    for_each_cut(n, [&](const Team& team, const Sizes& sizes) {
      auto keys = cut(team, sizes, host), values = cut(team, sizes, positions);
      sort_by_key(keys, values);
      CHECK((keys.to_vector() == sorted));
      CHECK((values.to_vector() == order));
      CHECK(keys.part_sizes() == sizes);
    });
  }
}

TEST_CASE("a sort follows its comparator, and loses nothing to a bad one") {
  std::vector<float> host = random_vector<float>(500, 5);
  host[3] = host[250] = NAN;
  const Words words = random_vector<Word>(500, 6);
  Words sorted = words;
  std::ranges::sort(sorted);
  for_each_cut(500, [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, host);
    kiln::sort(x, std::greater<>{}, [](auto v) { return v * v; });
    const std::vector<float> result = x.to_vector();
    CHECK(std::is_sorted(result.begin(), result.end() - 2,
                         [](float a, float b) { return a * a > b * b; }));
    CHECK((std::isnan(result[498]) && std::isnan(result[499])));

    auto y = cut(team, sizes, words);
    kiln::sort(y, [](auto a, auto b) { return (a * 3U + b) % 7U < 3U; });
    Words permuted = y.to_vector();
    std::ranges::sort(permuted);
    CHECK(permuted == sorted);
  });
}

}  // namespace
}  // namespace kiln::test
