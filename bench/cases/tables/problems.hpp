// Groups, hash tables, joins, segmented sorts and exact sums: their inputs and checks.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

/// Sums floats by sparse 64-bit keys. Key number `k` has the bits of `k` below random ones.
struct Groups : Problem {
  template <class Draw>
  Groups(std::size_t n, std::size_t distinct, const Draw& draw)
      : Problem(n, 12 * n), keys(n), values(random_data<float>(n, 2)), sums(distinct, -1) {
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t number = draw(random_bits(1, i), i) % distinct;
      keys[i] = random_bits(3, number) << 32 | number;
      sums[number] = std::max(sums[number], 0.0) + values[i];
    }
  }

  [[nodiscard]] bool check(const std::vector<std::uint64_t>& found,
                           const std::vector<float>& totals, double tolerance = 1e-5) const {
    std::vector<double> got(sums.size(), -1);
    for (std::size_t k = 0; k < found.size(); ++k) got.at(found[k] & UINT32_MAX) = totals[k];
    return std::equal(got.begin(), got.end(), sums.begin(),
                      [&](double a, double b) { return close(a, b, tolerance); });
  }

  static std::uint64_t evenly(std::uint64_t bits, std::size_t) { return bits; }

  std::vector<std::uint64_t> keys;
  std::vector<float> values;
  std::vector<double> sums;  ///< By number, and -1 for a key that no row has.
};

struct GroupOne : Groups {
  static constexpr const char* name = "group_one";
  explicit GroupOne(std::size_t n) : Groups(n, 1, evenly) {}
};

struct GroupThousand : Groups {
  static constexpr const char* name = "group_thousand";
  explicit GroupThousand(std::size_t n) : Groups(n, 1000, evenly) {}
};

/// One key for each 64 rows.
struct GroupSparse : Groups {
  static constexpr const char* name = "group_sparse";
  explicit GroupSparse(std::size_t n) : Groups(n, n / 64 + 1, evenly) {}
};

/// As many, of which the k-th is about 1 / k as common as the first.
struct GroupSkewed : Groups {
  static constexpr const char* name = "group_skewed";
  explicit GroupSkewed(std::size_t n)
      : Groups(n, n / 64 + 1, [most = n / 64 + 1](std::uint64_t bits, std::size_t) {
          return static_cast<std::size_t>(
              std::pow(most, static_cast<double>(bits >> 11) * 0x1p-53));
        }) {}
};

struct GroupDistinct : Groups {
  static constexpr const char* name = "group_distinct";
  explicit GroupDistinct(std::size_t n)
      : Groups(n, n, [](std::uint64_t, std::size_t i) { return i; }) {}
};

/// Sums four columns of floats by six keys.
struct GroupSix : Problem {
  static constexpr const char* name = "group_six";

  explicit GroupSix(std::size_t n) : Problem(n, 20 * n), keys(n) {
    for (std::size_t i = 0; i < n; ++i) keys[i] = static_cast<int>(random_bits(1, i) % 6) * 100;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      columns[c] = random_data<float>(n, c + 2);
      for (std::size_t i = 0; i < n; ++i) sums[keys[i] / 100][c] += columns[c][i];
    }
  }

  std::vector<int> keys;
  std::array<std::vector<float>, 4> columns;
  std::array<std::array<double, 4>, 6> sums = {};
};

/// Puts the first half of some distinct keys into a set, and looks all of them up.
struct Lookups : Problem {
  Lookups(std::size_t n, bool spaced) : Problem(n, 0), keys(n) {
    for (std::size_t i = 0; i < n; ++i) keys[i] = spaced ? i << 32 : random_bits(1, i);
  }

  std::vector<std::uint64_t> keys;
};

struct HashRandom : Lookups {
  static constexpr const char* name = "hash_random";
  explicit HashRandom(std::size_t n) : Lookups(n, false) {}
};

/// Multiples of 2^32.
struct HashSpaced : Lookups {
  static constexpr const char* name = "hash_spaced";
  explicit HashSpaced(std::size_t n) : Lookups(n, true) {}
};

/// Joins each row to the one row, of a sixteenth as many, that it refers to.
struct Join : Problem {
  static constexpr const char* name = "join";

  explicit Join(std::size_t n) : Problem(n, 0), primary(n / 16 + 1), foreign(n), partners(n) {
    for (std::size_t i = 0; i < primary.size(); ++i) primary[i] = random_bits(1, i);
    for (std::size_t i = 0; i < n; ++i) {
      partners[i] = static_cast<std::int64_t>(random_bits(2, i) % primary.size());
      foreign[i] = primary[partners[i]];
    }
  }

  std::vector<std::uint64_t> primary, foreign;
  std::vector<std::int64_t> partners;
};

/// Sorts segments of floats, whose lengths are `length(bits)`.
struct SegmentSort : Problem {
  template <class Length>
  SegmentSort(std::size_t n, const Length& length)
      : Problem(n, 8 * n), keys(random_data<float>(n, 1)), sorted(keys) {
    for (std::size_t first = 0; first < n;) {
      const std::size_t last =
          std::min<std::size_t>(n, first + length(random_bits(2, offsets.size())));
      std::sort(sorted.data() + first, sorted.data() + last);
      offsets.push_back(static_cast<int>(first = last));
    }
  }

  std::vector<float> keys, sorted;
  std::vector<int> offsets = {0};
};

struct SortRows : SegmentSort {
  static constexpr const char* name = "sort_rows";
  static constexpr std::size_t width = 1024;
  explicit SortRows(std::size_t n)
      : SegmentSort(std::max(n / width * width, width), [](std::uint64_t) { return width; }) {}
};

struct SortTinySegments : SegmentSort {
  static constexpr const char* name = "sort_segments_tiny";
  explicit SortTinySegments(std::size_t n)
      : SegmentSort(n, [](std::uint64_t bits) { return bits % 17; }) {}
};

struct SortHugeSegments : SegmentSort {
  static constexpr const char* name = "sort_segments_huge";
  explicit SortHugeSegments(std::size_t n)
      : SegmentSort(n, [n](std::uint64_t bits) { return n / 8 + bits % (n / 4 + 1) + 1; }) {}
};

/// Lengths of 1 to 2^17, most of them short.
struct SortMixedSegments : SegmentSort {
  static constexpr const char* name = "sort_segments_mixed";
  explicit SortMixedSegments(std::size_t n)
      : SegmentSort(n, [](std::uint64_t bits) {
          return static_cast<std::size_t>(
              std::exp2(17 * std::pow(static_cast<double>(bits >> 11) * 0x1p-53, 3)));
        }) {}
};

/// Values over 60 binades, of which all but the first cancel.
template <class T>
struct ExactSum : Problem {
  static constexpr const char* name = sizeof(T) == 4 ? "exact_sum" : "exact_sum_double";

  explicit ExactSum(std::size_t n) : Problem(n | 1, sizeof(T) * n), x(random_data<T>(n | 1, 1)) {
    for (std::size_t i = 1; i <= size / 2; ++i) {
      x[i] = std::ldexp(x[i], static_cast<int>(random_bits(2, i) % 60) - 30);
      x[size - i] = -x[i];
    }
  }

  std::vector<T> x;
};

}  // namespace bench

/// Adds `solve`, a function template, as a contender for each of the problems that follow.
#define BENCH_EACH(kind, name, solve, ...)                                               \
  [[maybe_unused]] static const bool added_##solve = []<class... P>(std::tuple<P...>*) { \
    return (bench::add<P, solve>(name, bench::Kind::kind) && ...);                       \
  }(static_cast<std::tuple<__VA_ARGS__>*>(nullptr))

#define BENCH_GROUPS                                                             \
  bench::GroupOne, bench::GroupThousand, bench::GroupSparse, bench::GroupSkewed, \
      bench::GroupDistinct
#define BENCH_SEGMENTS bench::SortTinySegments, bench::SortHugeSegments, bench::SortMixedSegments
