// Triad, math and sum: one bound by memory, one by arithmetic, and one read by the host.
#pragma once

#include <numeric>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

/// out = f(x, y, s), for each element.
struct Elementwise : Problem {
  explicit Elementwise(std::size_t n)
      : Problem(n, 3 * n * sizeof(float)),
        x(random_data<float>(n, 1)),
        y(random_data<float>(n, 2)),
        expected(n) {}

  [[nodiscard]] bool check(const std::vector<float>& out) const {
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < size; ++i) wrong += close(out[i], expected[i], 1e-5) ? 0 : 1;
    return wrong == 0;
  }

  float s = 0.75f;
  std::vector<float> x, y, expected;
};

struct Triad : Elementwise {
  static constexpr const char* name = "triad";

  explicit Triad(std::size_t n) : Elementwise(n) {
    for (std::size_t i = 0; i < n; ++i) expected[i] = x[i] + s * y[i];
  }
};

struct Math : Elementwise {
  static constexpr const char* name = "math";

  explicit Math(std::size_t n) : Elementwise(n) {
    for (std::size_t i = 0; i < n; ++i) expected[i] = formula(x[i], y[i], s);
  }

  static float formula(float x, float y, float s) {
    return std::exp(-x * s) * std::sin(y) + std::log(1 + x) * std::sqrt(y);
  }
};

/// The sum of floats, brought to the host.
struct Sum : Problem {
  static constexpr const char* name = "sum";

  // Centred on zero, since a long float sum of positive numbers stalls in some peers.
  explicit Sum(std::size_t n) : Problem(n, n * sizeof(float)), x(random_data<float>(n, 1)) {
    for (float& value : x) value -= 0.5f;
    expected = std::accumulate(x.begin(), x.end(), 0.0);
  }

  /// The sum is of the order of sqrt(size), and so are its rounding errors.
  [[nodiscard]] bool check(float sum) const {
    return std::abs(sum - expected) <= 1e-4 * std::sqrt(static_cast<double>(size));
  }

  std::vector<float> x;
  double expected;
};

/// The sum of integers, which wraps.
struct SumWords : Problem {
  static constexpr const char* name = "sum_u32";

  explicit SumWords(std::size_t n)
      : Problem(n, 4 * n),
        x(random_data<std::uint32_t>(n, 1)),
        expected(std::accumulate(x.begin(), x.end(), 0U)) {}

  std::vector<std::uint32_t> x;
  std::uint32_t expected;
};

}  // namespace bench
