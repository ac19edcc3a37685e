// Scans, compaction, reduction by key, segmented reduction and histograms.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <type_traits>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"
#include "bench/harness/parallel.hpp"

namespace bench {

using Words = std::vector<std::uint32_t>;

/// x -> scale * x + shift. Composition is associative and does not commute.
struct Map {
  std::uint32_t scale, shift;
  bool operator==(const Map& other) const { return scale == other.scale && shift == other.shift; }
  bool operator!=(const Map& other) const { return !(*this == other); }  // nvcc reads C++17.
};

struct Compose {
#ifdef __CUDACC__
  __host__ __device__
#endif
      Map
      operator()(Map f, Map g) const {
    return {f.scale * g.scale, f.shift * g.scale + g.shift};
  }
};

template <class T>
using ScanOperator = std::conditional_t<std::is_same_v<T, Map>, Compose, std::plus<T>>;

/// Floats are small whole numbers of both signs, so that every order of addition agrees.
template <class T>
std::vector<T> random_elements(std::size_t n) {
  return parallel_vector<T>(n, [](std::size_t i) {
    const std::uint64_t bits = random_bits(1, i);
    if constexpr (std::is_same_v<T, Map>) {
      return Map{static_cast<std::uint32_t>(bits) | 1, static_cast<std::uint32_t>(bits >> 32)};
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<int>(bits % 7) - 3;
    } else {
      return bits;
    }
  });
}

/// Whether `out`, of which `count` elements were written, starts with `expected`.
template <class T>
bool starts_with(const std::vector<T>& out, std::size_t count, const std::vector<T>& expected) {
  return count == expected.size() && std::equal(expected.begin(), expected.end(), out.begin());
}

/// The inclusive scan of random elements.
template <class T>
struct ScanOf : Problem {
  explicit ScanOf(std::size_t n) : Problem(n, 2 * n * sizeof(T)), x(random_elements<T>(n)) {}

  [[nodiscard]] bool check(const std::vector<T>& out) const {
    return parallel_sum(size, [&](std::size_t i) {
             return out[i] != (i == 0 ? x[0] : ScanOperator<T>{}(out[i - 1], x[i]));
           }) == 0;
  }

  std::vector<T> x;
};

/// Keeps the odd elements, about half, and brings their count to the host.
template <class T>
struct CopyIfOf : Problem {
  explicit CopyIfOf(std::size_t n)
      : Problem(n, 3 * n * sizeof(T) / 2), x(random_elements<T>(n)), expected(n / 2 + n / 8 + 64) {
    std::size_t count = 0;
    for (const T& element : x) {
      expected.at(count) = element;
      count += is_odd(element);
    }
    expected.resize(count);
  }

  static bool is_odd(const T& element) {
    if constexpr (std::is_same_v<T, Map>) {
      return (element.shift & 1) != 0;
    } else {
      return (element & 1) != 0;
    }
  }

  std::vector<T> x, expected;
};

/// Keeps the words that `Test` does, a generic predicate that also has the case's name.
template <class Test>
struct CopyIfBy : Problem {
  static constexpr const char* name = Test::name;

  explicit CopyIfBy(std::size_t n) : Problem(n, 6 * n), x(random_elements<std::uint32_t>(n)) {
    std::copy_if(x.begin(), x.end(), std::back_inserter(expected), Test{});
  }

  Words x, expected;
};

struct ByRemainder {
  static constexpr const char* name = "copy_if_remainder";
  template <class V>
  auto operator()(V v) const {
    return v % 2U == 1U;
  }
};

struct ByBranches {
  static constexpr const char* name = "copy_if_branches";
  template <class V>
  bool operator()(V v) const {
    return v % 3U == 0U || (v / 1000U % 7U < 2U && v > 1U << 29);
  }
};

/// Sums runs of equal keys, 16 long on average, and brings their count to the host.
template <class T>
struct ReduceByKeyOf : Problem {
  explicit ReduceByKeyOf(std::size_t n)
      : Problem(n, 2 * (n + n / 16) * sizeof(T)), keys(n), values(random_elements<T>(n)) {
    for (std::size_t i = 0; i < n; ++i) {
      if (i == 0 || random_bits(2, i) % 16 == 0) {
        run_keys.push_back(static_cast<T>(i));
        totals.push_back(0);
      }
      keys[i] = run_keys.back();
      totals.back() += values[i];
    }
  }

  [[nodiscard]] bool check(const std::vector<T>& keys_out, const std::vector<T>& totals_out,
                           std::size_t runs) const {
    return starts_with(keys_out, runs, run_keys) && starts_with(totals_out, runs, totals);
  }

  std::vector<T> keys, values, run_keys, totals;
};

#define BENCH_NAMED(Name, Base, T, text)      \
  struct Name : Base<T> {                     \
    static constexpr const char* name = text; \
    using Base::Base;                         \
  }
BENCH_NAMED(Scan, ScanOf, std::uint32_t, "scan");
BENCH_NAMED(ScanBytes, ScanOf, std::uint8_t, "scan_u8");
BENCH_NAMED(ScanLongs, ScanOf, std::uint64_t, "scan_u64");
BENCH_NAMED(ScanFloats, ScanOf, float, "scan_f32");
BENCH_NAMED(ScanMaps, ScanOf, Map, "scan_struct");
BENCH_NAMED(CopyIf, CopyIfOf, std::uint32_t, "copy_if");
BENCH_NAMED(CopyIfBytes, CopyIfOf, std::uint8_t, "copy_if_u8");
BENCH_NAMED(CopyIfLongs, CopyIfOf, std::uint64_t, "copy_if_u64");
BENCH_NAMED(CopyIfMaps, CopyIfOf, Map, "copy_if_struct");
BENCH_NAMED(ReduceByKey, ReduceByKeyOf, std::uint32_t, "reduce_by_key");
BENCH_NAMED(ReduceByKeyLongs, ReduceByKeyOf, std::uint64_t, "reduce_by_key_u64");
#undef BENCH_NAMED

/// Input and output start at an odd offset in their buffers, so no wide access is aligned.
struct ScanSlice : ScanOf<std::uint32_t> {
  static constexpr const char* name = "scan_slice";
  static constexpr std::size_t offset = 1;
  using ScanOf::ScanOf;
};

/// Scans runs of equal keys, 16 long on average.
struct ScanByKey : Problem {
  static constexpr const char* name = "scan_by_key";

  explicit ScanByKey(std::size_t n)
      : Problem(n, 12 * n), keys(n), values(random_elements<std::uint32_t>(n)), expected(values) {
    for (std::size_t i = 1; i < n; ++i) {
      const bool head = random_bits(2, i) % 16 == 0;
      keys[i] = keys[i - 1] + head;
      expected[i] += head ? 0 : expected[i - 1];
    }
  }

  Words keys, values, expected;
};

/// Scans each row of a matrix.
struct ScanRows : Problem {
  static constexpr const char* name = "scan_rows";

  explicit ScanRows(std::size_t n)
      : Problem(n, 8 * n),
        width(std::gcd(n, std::size_t{1024})),
        values(random_elements<std::uint32_t>(n)),
        expected(values) {
    for (auto* row = expected.data(); row != expected.data() + n; row += width) {
      std::partial_sum(row, row + width, row);
    }
  }

  std::size_t width;
  Words values, expected;
};

/// Sums segments of up to 2000 values.
struct SegmentedReduce : Problem {
  static constexpr const char* name = "segmented_reduce";

  explicit SegmentedReduce(std::size_t n)
      : Problem(n, 4 * n), values(random_elements<std::uint32_t>(n)) {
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

  explicit Histogram(std::size_t n)
      : Problem(n, 4 * n), x(parallel_vector<float>(n, [](std::size_t i) {
          return static_cast<float>(random_bits(1, i) >> 40) / (1 << 24);
        })) {
    for (const float value : x) ++expected[static_cast<int>(value * bins)];
  }

  std::vector<float> x;
  Words expected = Words(bins);
};

}  // namespace bench
