// Selection, shuffle and is_permutation.
#include <cmath>
#include <limits>
#include <map>

#include "algorithms/sort/selection.hpp"
#include "support.hpp"

namespace sorts {
namespace {

template <class T>
std::vector<T> front_of(const std::vector<T>& all, std::size_t k) {
  return {all.begin(), all.begin() + std::min(k, all.size())};
}

TEST_CASE("nth_element splits a range at the element that sort puts there") {
  for (const auto& [n, most] : {std::pair<std::size_t, Word>{1, 9},
                                {1000, 99},
                                {many(), 0},
                                {many(), 2},
                                {1'100'001, ~0U}}) {
    const auto host = random_vector<Word>(n, n, 0, most);
    const auto expected = sorted(host);
    for (const std::size_t nth : {std::size_t{0}, n / 3, n - 1}) {
      INFO("element " << nth << " of " << n << ", up to " << most);
      Buffer<Word> keys(host);
      kiln::nth_element(keys, nth);
      CHECK(keys.get(nth) == expected[nth]);
      kiln::sort(keys.slice(0, nth));
      kiln::sort(keys.slice(nth, n - nth));
      CHECK_BYTES(keys, expected);
    }
  }
  Buffer<Word> few = {2, 1};
  kiln::nth_element(few, 2);
  CHECK_ERROR(kiln::nth_element(few, 3), UsageError, says("position 3") && says("2 elements"));
  CHECK_BYTES(few, {2, 1});
}

TEST_CASE("partial_sort_copy gives the front of a stable sort") {
  for (const std::size_t n : {std::size_t{0}, std::size_t{700}, many()}) {
    const auto host = random_entries(n, 1, 5000);
    const auto expected = sorted(host, by_rank);
    const Buffer<Entry> entries(host);
    for (const std::size_t k : {std::size_t{0}, std::size_t{1}, n / 7, n * 2 / 3, n + 2}) {
      INFO(k << " of " << n);
      Buffer<Entry> out{std::vector<Entry>(k)};
      CHECK(kiln::partial_sort_copy(entries, out, by_rank) == std::min(k, n));
      auto front = front_of(expected, k);
      front.resize(k);
      CHECK_BYTES(out, front);
    }
  }
}

TEST_CASE("selection is right when the sample misleads it") {
  // The sampled elements are the least.
  const std::size_t n = many();
  const std::size_t samples = kiln::detail::bracket_of(0, n).samples;
  Buffer<Word> keys(random_vector<Word>(n, 1, 1'000'000, 2'000'000));
  kiln::for_each(kiln::views::iota(std::size_t{0}, samples), [&](auto i) {
    keys[kiln::detail::sampled_index(kiln::cast<std::int64_t>(i), samples, n)] = i;
  });
  const auto expected = sorted(keys.to_vector());
  Buffer<Word> front(n / 10);
  kiln::partial_sort_copy(keys, front);
  CHECK_BYTES(front, front_of(expected, n / 10));
  kiln::nth_element(keys, n / 2);
  CHECK(keys.get(n / 2) == expected[n / 2]);
}

TEST_CASE("top_k gives the greatest first, and NaNs last") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  auto host = random_vector<float>(many(), 1);
  const auto expected = sorted(host, std::greater<>{});
  host.insert(host.begin() + 5, 100, nan);
  CHECK_BYTES(kiln::top_k(Buffer<float>(host), 50), front_of(expected, 50));
  CHECK_BYTES(kiln::top_k(Buffer<float>{1.0f, nan, 3.0f}, 9), {3.0f, 1.0f, nan});

  const Buffer<Entry> entries = {{1, 0}, {7, 1}, {4, 2}, {7, 3}};
  CHECK_BYTES(kiln::top_k(entries, 3, by_rank), {{7, 1}, {7, 3}, {4, 2}});
}

TEST_CASE("shuffle permutes, by the seed alone", "[races]") {
  const auto shuffled = [](Executor& e, std::size_t n, std::uint64_t seed) {
    Buffer<Word> numbers(e, places(n));
    kiln::shuffle(numbers, seed);
    return numbers.to_vector();
  };
  Executor& native = kiln::default_executor();
  for (const std::size_t n : {0, 1, 2, 255, 256, 257, 1000}) {
    CHECK(first_difference(sorted(shuffled(native, n, n)), places(n)) == -1);
  }
  const auto once = shuffled(native, many(), 1);
  CHECK(first_difference(sorted(once), places(many())) == -1);
  CHECK(first_difference(shuffled(native, many(), 2), once) != -1);
  on_cpu_and_gpu([&](Executor& e) { CHECK(first_difference(shuffled(e, many(), 1), once) == -1); });

  // In a random order, half of the neighbours rise.
  std::size_t rises = 0;
  for (std::size_t i = 1; i < once.size(); ++i) rises += once[i] > once[i - 1] ? 1 : 0;
  CHECK(rises == Approx(many() / 2.0).margin(5 * std::sqrt(many() / 12.0)));
}

TEST_CASE("shuffle gives each order of four equally often") {
  constexpr std::size_t trials = 2400;
  const Buffer<Word> four = {0, 1, 2, 3};
  Buffer<Word> results(4 * trials);
  for (std::size_t seed = 0; seed < trials; ++seed) {
    kiln::shuffle_copy(four, results.slice(4 * seed, 4), seed);
  }
  const auto host = results.to_vector();
  std::map<std::vector<Word>, int> seen;
  for (std::size_t k = 0; k < trials; ++k) ++seen[{host.data() + 4 * k, host.data() + 4 * k + 4}];
  CHECK(seen.size() == 24);
  double chi_squared = 0;
  for (const auto& [order, count] : seen) chi_squared += (count - 100) * (count - 100) / 100.0;
  CHECK(chi_squared < 50);  // Chance exceeds it once in a thousand.
}

TEST_CASE("is_permutation counts each element") {
  const auto host = random_entries(many(), 1, 100);
  const Buffer<Entry> entries(host);
  Buffer<Entry> other(sorted(host, by_rank));
  CHECK(kiln::is_permutation(entries, other));
  CHECK_FALSE(kiln::is_permutation(entries, other.slice(1, many() - 1)));
  other.set(5, other.get(6));
  CHECK_FALSE(kiln::is_permutation(entries, other));

  const Buffer<float> none, zeros = {0.0f, 1.0f}, nans = {std::numeric_limits<float>::quiet_NaN()};
  CHECK(kiln::is_permutation(none, none));
  CHECK(kiln::is_permutation(zeros, Buffer<float>{1.0f, -0.0f}));
  CHECK_FALSE(kiln::is_permutation(nans, nans));
}

}  // namespace
}  // namespace sorts
