// The checks of hash tables, groups, sorts of rows and exact sums.
#pragma once

#include <map>

#include "tools/check/support.hpp"

namespace kiln::check {

inline void fill_map(const Executor& e, std::size_t n) {
  const auto keys = drawn(n, [](Word bits, Word) { return std::uint64_t{bits % 5000} << 40; });
  const Buffer<std::uint64_t> x(e, keys);
  HashMap<std::uint64_t, Word> map(e, 5000);
  for_each(x, [&](auto key) { map.insert(key, key >> 39); });
  require_start(transform(x, [&](auto key) { return map.get(key, 1U); }),
                drawn(n, [](Word bits, Word) { return bits % 5000 * 2; }));
}

inline void group_by_few(const Executor& e, std::size_t n) {
  const auto keys = drawn(n, [](Word bits, Word) { return static_cast<int>(bits % 5) - 2; });
  const auto values = words(n);
  std::map<int, Word> expected, got;
  for (std::size_t i = 0; i < n; ++i) expected[keys[i]] ^= values[i];
  const auto [found, totals] =
      group_by(Buffer<int>(e, keys), Buffer<Word>(e, values), std::bit_xor<>{});
  for (std::size_t k = 0; k < found.size(); ++k) got[found.get(k)] += totals.get(k);
  require(got == expected, "a total");
}

inline void group_by_many(const Executor& e, std::size_t n) {
  const auto keys = drawn(n, [](Word bits, Word) { return std::uint64_t{bits % 3000} << 50; });
  const auto values = drawn(n, [](Word bits, Word) { return static_cast<float>(bits >> 28); });
  std::map<std::uint64_t, float> expected, got;
  for (std::size_t i = 0; i < n; ++i) expected[keys[i]] += values[i];
  const auto [found, totals] = group_by(Buffer<std::uint64_t>(e, keys), Buffer<float>(e, values));
  const std::vector<float> sums = totals.to_vector();
  std::size_t k = 0;
  for (const std::uint64_t key : found.to_vector()) got[key] += sums[k++];
  require(got == expected && k == got.size(), "a total");
}

inline void add_by_index(const Executor& e, std::size_t n) {
  const auto values = drawn(n, [](Word bits, Word) { return bits >> bits % 32; });
  const auto places = static_cast<Word>(n / 3 + 100);
  std::vector<Word> expected(places, 1);
  Buffer<Word> out(e, expected);
  const Buffer<Word> x(e, values);
  reduce_by_index(x, x, out);
  for (const Word value : values) expected[value % places] += value < places ? value : 0;
  require_start(out, expected);
}

inline void sort_rows(const Executor& e, std::size_t n) {
  const Sides sides(n);
  auto host = words(sides.size());
  Buffer<Word> x(e, host);
  sort(x | views::reshape(sides.rows, sides.columns), Axis{1});
  for (Word* row = host.data(); row != host.data() + host.size(); row += sides.columns) {
    std::sort(row, row + sides.columns);
  }
  require_start(x, host);
}

inline void sum_exactly(const Executor& e, std::size_t n) {
  auto in = drawn(n, [](Word bits, Word) {
    return std::ldexp(static_cast<float>(bits), static_cast<int>(bits % 200) - 150);
  });
  for (std::size_t i = 1; i < n; ++i) in.push_back(-in[i]);
  require(exact_sum(Buffer<float>(e, in)) == in[0], "the sum");
}

}  // namespace kiln::check
