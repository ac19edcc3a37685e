// The kernels of three examples, each against the same algorithm in OpenCL C.
#pragma once

#include <algorithm>
#include <cmath>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

/// All pairs among 8 sqrt(size) bodies, each of which is x, y, z and a mass.
struct NBody : Problem {
  static constexpr const char* name = "nbody";

  explicit NBody(std::size_t n)
      : Problem(n, 0),
        count((static_cast<std::size_t>(8 * std::sqrt(n)) + 127) / 128 * 128),
        bodies(random_data<float>(4 * count, 1)) {}

  /// Checks the x of every 97th acceleration.
  [[nodiscard]] bool check(const float* accelerations) const {
    for (std::size_t i = 0; i < count; i += 97) {
      double pull = 0;
      for (std::size_t k = 0; k < count; ++k) {
        const auto d = [&](int axis) { return bodies[4 * k + axis] - bodies[4 * i + axis]; };
        const double square = d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + 0.01;
        pull += d(0) * bodies[4 * k + 3] / (square * std::sqrt(square));
      }
      if (std::abs(accelerations[3 * i] - pull) > 1e-4 * static_cast<double>(count)) return false;
    }
    return true;
  }

  std::size_t count;
  std::vector<float> bodies;
};

/// The product of two square matrices, in 256 multiplications for each unit of size.
struct MatrixProduct : Problem {
  static constexpr const char* name = "matrix_product";

  explicit MatrixProduct(std::size_t n)
      : Problem(n, 0),
        side(static_cast<std::size_t>(std::lround(std::cbrt(256.0 * static_cast<double>(n))))),
        a(random_data<float>(side * side, 1)),
        b(random_data<float>(side * side, 2)) {}

  /// Checks every 997th element.
  [[nodiscard]] bool check(const std::vector<float>& c) const {
    for (std::size_t at = 0; at < c.size(); at += 997) {
      double total = 0;
      for (std::size_t k = 0; k < side; ++k)
        total += a[at - at % side + k] * b[k * side + at % side];
      if (!close(c[at], total, 1e-4)) return false;
    }
    return true;
  }

  std::size_t side;
  std::vector<float> a, b;
};

/// The price of a call for each spot, strike and term.
struct BlackScholes : Problem {
  static constexpr const char* name = "black_scholes";

  explicit BlackScholes(std::size_t n)
      : Problem(n, 4 * n * sizeof(float)),
        spot(from_one(n, 1)),
        strike(from_one(n, 2)),
        years(from_one(n, 3)) {}

  /// Checks every 13th price.
  [[nodiscard]] bool check(const std::vector<float>& prices) const {
    const auto cdf = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
    for (std::size_t i = 0; i < size; i += 13) {
      const double spread = volatility * std::sqrt(years[i]);
      const double d1 = (std::log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
      const double owed = strike[i] * std::exp(-rate * years[i]) * cdf(d1 - spread);
      if (!close(prices[i], spot[i] * cdf(d1) - owed, 1e-5)) return false;
    }
    return true;
  }

  static std::vector<float> from_one(std::size_t n, std::uint64_t seed) {
    std::vector<float> values = random_data<float>(n, seed);
    for (float& value : values) value += 1;
    return values;
  }

  float rate = 0.03F;
  float volatility = 0.25F;
  std::vector<float> spot, strike, years;
};

}  // namespace bench
