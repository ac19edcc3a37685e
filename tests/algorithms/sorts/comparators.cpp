// Sorts by the user's own comparators, which the merge sort serves.
#include "support.hpp"

namespace sorts {
namespace {

TEST_CASE("a comparator sort is stable at every size, in every form", "[races]") {
  in_every_form([](Executor& e) {
    for (const std::size_t n : sizes_for(e, sizeof(Entry))) {
      INFO(n << " entries");
      auto host = random_entries(n + 1, 1, static_cast<int>(n / 4));
      Buffer<Entry> entries(e, host);
      kiln::sort(entries.slice(1, n), by_rank);
      std::stable_sort(host.data() + 1, host.data() + n + 1, by_rank);
      CHECK_BYTES(entries, host);
    }
  });
}

TEST_CASE("a comparator may look at some bits only") {
  const auto top_half = [](auto a, auto b) { return a >> 32 < b >> 32; };
  auto host = random_vector<std::uint64_t>(many(), 1);
  for (std::uint64_t& key : host) key &= 0x8000'0fff'ffff'ffff;
  Buffer<std::uint64_t> keys(host);
  kiln::sort(keys, top_half);
  CHECK_BYTES(keys, sorted(host, top_half));
}

TEST_CASE("sort_by_key moves large values under a comparator", "[races]") {
  const auto by_last_digit = [](auto a, auto b) { return a % 10 < b % 10; };
  const auto bytes = random_vector<std::uint8_t>(sized(many(), 2000), 1);
  std::vector<Record> host(bytes.size());
  for (Word i = 0; i < host.size(); ++i) host[i] = {bytes[i], 1, 2, 3, i};
  on_cpu_and_gpu([&](Executor& e) {
    Buffer<std::uint8_t> keys(e, bytes);
    Buffer<Record> values(e, host);
    kiln::sort_by_key(keys, values, by_last_digit);
    CHECK_BYTES(keys, sorted(bytes, by_last_digit));
    CHECK_BYTES(values, sorted(host, [&](auto a, auto b) { return by_last_digit(a.id, b.id); }));
  });
}

TEST_CASE("vectors are sorted, and moved as values") {
  using Point = kiln::Vec<float, 2>;
  const auto numbers = random_vector<float>(20'000, 1);
  std::vector<Point> host(numbers.size());
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = {numbers[i], static_cast<float>(i)};
  const auto by_x = [](auto a, auto b) { return a.x < b.x; };
  on_cpu_and_gpu([&](Executor& e) {
    Buffer<Point> keys(e, host), values(e, host);
    kiln::sort_by_key(keys, values, by_x);
    CHECK_BYTES(keys, sorted(host, by_x));
    CHECK_BYTES(values, sorted(host, by_x));
    kiln::copy(host, values);
    kiln::sort_by_key(Buffer<float>(e, numbers), values);
    CHECK_BYTES(values, sorted(host, by_x));
  });
}

TEST_CASE("a comparator that captures the sorted buffer sees it as it was") {
  const auto host = random_vector<Word>(many(), 1, 0, static_cast<Word>(many() - 1));
  Buffer<Word> links(host);
  kiln::sort(links, [&](auto a, auto b) { return links[a] < links[b]; });
  CHECK_BYTES(links, sorted(host, [&](Word a, Word b) { return host[a] < host[b]; }));
}

TEST_CASE("a comparator that is no strict order loses nothing and writes nowhere else", "[races]") {
  const auto numbers = random_vector<Word>(sized(40'000, 2000), 1, 0, 5000);
  const std::size_t n = numbers.size() - 2;
  with_every_split([&](Executor& e) {
    // Always, never, `<=`, a coin, and `<` that lies once in a while.
    for (const Word fault : {0, 1, 2, 3, 4}) {
      if (kiln::test::simulated() && fault != 3) continue;
      INFO("fault " << fault);
      const auto broken = [fault = fault](auto a, auto b) {
        const auto coin = (a * 0x9e3779b1U ^ b * 0x85ebca6bU) * 0xc2b2ae35U >> 20;
        return ((fault == 0) | ((fault == 2) & (a <= b)) | ((fault == 3) & (coin % 2 == 0)) |
                ((fault == 4) & ((a < b) != (coin == 0)))) != 0;
      };
      Buffer<Word> keys(e, numbers), values(e, places(n + 2));
      kiln::sort_by_key(keys.slice(1, n), values.slice(1, n), broken);
      const auto origins = values.to_vector();
      REQUIRE(first_difference(sorted(origins), places(n + 2)) == -1);
      CHECK((origins.front() == 0 && origins.back() == n + 1));
      std::vector<Word> expected(n + 2);
      for (std::size_t i = 0; i < n + 2; ++i) expected[i] = numbers[origins[i]];
      CHECK_BYTES(keys, expected);
    }
  });
}

}  // namespace
}  // namespace sorts
