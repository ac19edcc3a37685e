// Scans, compaction, reduction by key, segmented reduction and histograms.
#pragma once

#include <algorithm>
#include <iterator>
#include <numeric>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

using Words = std::vector<std::uint32_t>;

/// Whether `out`, of which `count` elements were written, starts with `expected`.
inline bool starts_with(const Words& out, std::size_t count, const Words& expected) {
  return count == expected.size() && std::equal(expected.begin(), expected.end(), out.begin());
}

/// The inclusive sums of random numbers.
template <class T>
struct ScanOf : Problem {
  explicit ScanOf(std::size_t n)
      : Problem(n, 2 * n * sizeof(T)), x(random_data<T>(n, 1)), expected(n) {
    std::partial_sum(x.begin(), x.end(), expected.begin());
  }

  std::vector<T> x, expected;
};

struct Scan : ScanOf<std::uint32_t> {
  static constexpr const char* name = "scan";
  using ScanOf::ScanOf;
};

struct ScanBytes : ScanOf<std::uint8_t> {
  static constexpr const char* name = "scan_u8";
  using ScanOf::ScanOf;
};

struct ScanLongs : ScanOf<std::uint64_t> {
  static constexpr const char* name = "scan_u64";
  using ScanOf::ScanOf;
};

/// Small whole numbers of both signs, so that every order of addition gives the same sums.
struct ScanFloats : ScanOf<float> {
  static constexpr const char* name = "scan_f32";

  explicit ScanFloats(std::size_t n) : ScanOf(n) {
    for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<float>(random_bits(1, i) % 7) - 3;
    std::partial_sum(x.begin(), x.end(), expected.begin());
  }
};

/// Keeps the odd numbers, about half, and brings their count to the host.
struct CopyIf : Problem {
  static constexpr const char* name = "copy_if";

  explicit CopyIf(std::size_t n) : Problem(n, 6 * n), x(random_data<std::uint32_t>(n, 1)) {
    std::copy_if(x.begin(), x.end(), std::back_inserter(expected), [](auto v) { return v & 1; });
  }

  Words x, expected;
};

/// Sums runs of equal keys, 16 long on average, and brings their count to the host.
struct ReduceByKey : Problem {
  static constexpr const char* name = "reduce_by_key";

  explicit ReduceByKey(std::size_t n)
      : Problem(n, 8 * n + n / 2), keys(n), values(random_data<std::uint32_t>(n, 1)) {
    for (std::size_t i = 0; i < n; ++i) {
      if (i == 0 || random_bits(2, i) % 16 == 0) {
        run_keys.push_back(static_cast<std::uint32_t>(i));
        totals.push_back(0);
      }
      keys[i] = run_keys.back();
      totals.back() += values[i];
    }
  }

  [[nodiscard]] bool check(const Words& keys_out, const Words& totals_out, std::size_t runs) const {
    return starts_with(keys_out, runs, run_keys) && starts_with(totals_out, runs, totals);
  }

  Words keys, values, run_keys, totals;
};

/// Sums segments of up to 2000 values.
struct SegmentedReduce : Problem {
  static constexpr const char* name = "segmented_reduce";

  explicit SegmentedReduce(std::size_t n)
      : Problem(n, 4 * n), values(random_data<std::uint32_t>(n, 1)) {
    for (std::size_t first = 0; first < n;) {
      const std::size_t last = std::min<std::size_t>(n, first + 1 + random_bits(2, first) % 2000);
      expected.push_back(std::accumulate(values.data() + first, values.data() + last, 0U));
      offsets.push_back(static_cast<std::int64_t>(first = last));
    }
  }

  Words values, expected;
  std::vector<std::int64_t> offsets = {0};
};

/// Counts floats from [0, 1) in 256 even bins.
struct Histogram : Problem {
  static constexpr const char* name = "histogram";
  static constexpr int bins = 256;

  explicit Histogram(std::size_t n) : Problem(n, 4 * n), x(random_data<float>(n, 1)) {
    for (const float value : x) ++expected[static_cast<int>(value * bins)];
  }

  std::vector<float> x;
  Words expected = Words(bins);
};

}  // namespace bench
