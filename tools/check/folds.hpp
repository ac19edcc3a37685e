// The checks of reductions, scans and their kin.
#pragma once

#include "tools/check/support.hpp"

namespace kiln::check {

inline void sum_floats(const Executor& e, std::size_t n) {
  const auto in = floats(n);
  require(sum(Buffer<float>(e, in)) == std::accumulate(in.begin(), in.end(), 0.0F), "the sum");
}

inline void reduce_structs(const Executor& e, std::size_t n) {
  const auto in = maps(n);
  require(reduce(Buffer<Affine>(e, in), Affine{3, 5}, compose) ==
              std::accumulate(in.begin(), in.end(), Affine{3, 5}, compose),
          "the result");
}

inline void least_element(const Executor& e, std::size_t n) {
  const auto in = words(n);
  require(in.at(min_element(Buffer<Word>(e, in))) == std::ranges::min(in), "the index");
}

inline void find_element(const Executor& e, std::size_t n) {
  const auto in = words(n);
  const Word wanted = in[n - n / 7 - 1];
  require(
      std::cmp_equal(find(Buffer<Word>(e, in), wanted), std::ranges::find(in, wanted) - in.begin()),
      "the index");
}

inline void scan_structs(const Executor& e, std::size_t n) {
  auto host = maps(n);
  Buffer<Affine> out(e, n);
  inclusive_scan(Buffer<Affine>(e, host), out, compose);
  std::partial_sum(host.begin(), host.end(), host.begin(), compose);
  require_start(out, host);
}

inline void scan_in_place(const Executor& e, std::size_t n) {
  auto host = floats(n);
  Buffer<float> x(e, host);
  inclusive_scan(x, x);
  std::partial_sum(host.begin(), host.end(), host.begin());
  require_start(x, host);
}

inline void copy_words_if(const Executor& e, std::size_t n) {
  auto host = words(n);
  Buffer<Word> out(e, n);
  const std::size_t kept = copy_if(Buffer<Word>(e, host), out, [](auto v) { return v % 3U == 1U; });
  std::erase_if(host, [](Word v) { return v % 3 != 1; });
  require(kept == host.size(), "the count");
  require_start(out, host);
}

inline void partition_structs(const Executor& e, std::size_t n) {
  const auto is_low = [](auto r) { return r.kind < 90; };
  auto host = records(n);
  Buffer<Record> x(e, host);
  partition(x, is_low);
  std::stable_partition(host.begin(), host.end(), is_low);
  require_start(x, host);
}

inline void reduce_runs(const Executor& e, std::size_t n) {
  Word key = 0;
  const auto keys = drawn(n, [&](Word bits, Word) { return key += bits % 50 == 0 ? 1 : 0; });
  const auto values = maps(n);
  Buffer<Word> keys_out(e, n);
  Buffer<Affine> totals(e, n);
  const std::size_t runs =
      reduce_by_key(Buffer<Word>(e, keys), Buffer<Affine>(e, values), keys_out, totals, compose);
  std::vector<Affine> expected;
  for (std::size_t i = 0; i < n; ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) expected.push_back({1, 0});
    expected.back() = compose(expected.back(), values[i]);
  }
  require(runs == expected.size(), "the count");
  require_start(totals, expected);
}

template <Word Longest>
void reduce_segments(const Executor& e, std::size_t n) {
  const auto in = maps(n);
  std::vector<Word> offsets = {0};
  std::vector<Affine> expected;
  for (Word length = 0; offsets.back() < n; length = length * 3 % Longest + 1) {
    const Word first = offsets.back();
    offsets.push_back(std::min(first + length, static_cast<Word>(n)));
    expected.push_back(
        std::accumulate(in.begin() + first, in.begin() + offsets.back(), Affine{3, 5}, compose));
  }
  Buffer<Affine> out(e, expected.size());
  segmented_reduce(Buffer<Affine>(e, in), Buffer<Word>(e, offsets), out, Affine{3, 5}, compose);
  require_start(out, expected);
}

inline void count_bins(const Executor& e, std::size_t n) {
  const auto bins = drawn(n, [](Word bits, Word) { return bits % 1000 * (bits >> 22) / 1024; });
  std::vector<Word> expected(1000);
  Buffer<Word> counts(e, expected.size());
  histogram(Buffer<Word>(e, bins), counts);
  for (const Word bin : bins) ++expected[bin];
  require_start(counts, expected);
}

template <int Along>
void sum_lines(const Executor& e, std::size_t n) {
  const Sides sides(n);
  const auto in = floats(sides.size());
  const Buffer<float> x(e, in);
  std::vector<float> expected(Along == 0 ? sides.columns : sides.rows);
  for (std::size_t i = 0; i < in.size(); ++i) {
    expected[Along == 0 ? i % sides.columns : i / sides.columns] += in[i];
  }
  require_start(sum(x | views::reshape(sides.rows, sides.columns), Axis{Along}), expected);
}

inline void scan_columns(const Executor& e, std::size_t n) {
  const Sides sides(n);
  auto host = maps(sides.size());
  Buffer<Affine> x(e, host);
  inclusive_scan(x | views::reshape(sides.rows, sides.columns), x, Axis{0}, compose);
  for (std::size_t i = sides.columns; i < host.size(); ++i) {
    host[i] = compose(host[i - sides.columns], host[i]);
  }
  require_start(x, host);
}

}  // namespace kiln::check
