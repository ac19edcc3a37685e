// Pipelines as programs have them: BabelStream's kernels, queries over columns, and moments.
#pragma once

#include <array>
#include <cstdint>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

/// One of BabelStream's kernels, on doubles as there: out = f(a, b).
struct Stream : Problem {
  static constexpr double scalar = 0.4;

  Stream(std::size_t n, std::size_t arrays, double (*f)(double, double))
      : Problem(n, arrays * n * sizeof(double)),
        a(random_data<double>(n, 1)),
        b(random_data<double>(n, 2)),
        formula(f) {}

  [[nodiscard]] bool check(const std::vector<double>& out) const {
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < size; ++i)
      wrong += close(out[i], formula(a[i], b[i]), 1e-14) ? 0 : 1;
    return wrong == 0;
  }

  std::vector<double> a, b;
  double (*formula)(double, double);
};

struct StreamCopy : Stream {
  static constexpr const char* name = "stream_copy";
  explicit StreamCopy(std::size_t n) : Stream(n, 2, [](double x, double) { return x; }) {}
};

struct StreamMul : Stream {
  static constexpr const char* name = "stream_mul";
  explicit StreamMul(std::size_t n) : Stream(n, 2, [](double x, double) { return scalar * x; }) {}
};

struct StreamAdd : Stream {
  static constexpr const char* name = "stream_add";
  explicit StreamAdd(std::size_t n) : Stream(n, 3, [](double x, double y) { return x + y; }) {}
};

struct StreamTriad : Stream {
  static constexpr const char* name = "stream_triad";
  explicit StreamTriad(std::size_t n)
      : Stream(n, 3, [](double x, double y) { return x + scalar * y; }) {}
};

struct StreamDot : Stream {
  static constexpr const char* name = "stream_dot";
  explicit StreamDot(std::size_t n) : Stream(n, 2, nullptr) {
    for (std::size_t i = 0; i < n; ++i) expected += a[i] * b[i];
  }

  [[nodiscard]] bool check(double dot) const { return close(dot, expected, 1e-9); }

  double expected = 0;
};

/// A table of sales, by column. A query takes the rows before `last_day`, about half.
struct Sales : Problem {
  static constexpr int regions = 8;
  static constexpr int last_day = 182;

  Sales(std::size_t n, std::size_t columns)
      : Problem(n, columns * n * 4),
        price(random_data<float>(n, 1)),
        discount(random_data<float>(n, 2)),
        day(n),
        region(n) {
    for (std::size_t i = 0; i < n; ++i) {
      day[i] = static_cast<int>(random_bits(3, i) % 365);
      region[i] = static_cast<int>(random_bits(4, i) % regions);
      if (day[i] < last_day) revenue[region[i]] += price[i] * (1 - discount[i]);
    }
  }

  std::vector<float> price, discount;
  std::vector<int> day, region;
  std::array<double, regions> revenue = {};
};

/// SELECT sum(price * (1 - discount)) WHERE day < last_day
struct FilterSum : Sales {
  static constexpr const char* name = "filter_sum";
  explicit FilterSum(std::size_t n) : Sales(n, 3) {}

  [[nodiscard]] bool check(float total) const {
    double expected = 0;
    for (const double part : revenue) expected += part;
    return close(total, expected, 1e-3);
  }
};

/// The same, GROUP BY region.
struct FilterGroupSum : Sales {
  static constexpr const char* name = "filter_group_sum";
  explicit FilterGroupSum(std::size_t n) : Sales(n, 4) {}

  [[nodiscard]] bool check(const float* totals) const {
    for (int r = 0; r < regions; ++r) {
      if (!close(totals[r], revenue[r], 1e-3)) return false;
    }
    return true;
  }
};

/// The mean and the variance of floats, accumulated in double.
struct Moments : Problem {
  static constexpr const char* name = "mean_variance";

  explicit Moments(std::size_t n) : Problem(n, n * sizeof(float)), x(random_data<float>(n, 1)) {
    for (const float v : x) mean += v;
    mean /= static_cast<double>(n);
    for (const float v : x) variance += (v - mean) * (v - mean);
    variance /= static_cast<double>(n);
  }

  [[nodiscard]] bool check(double found_mean, double found_variance) const {
    return close(found_mean, mean, 1e-8) && close(found_variance, variance, 1e-8);
  }

  [[nodiscard]] bool check_sums(double sum, double squares) const {
    const auto n = static_cast<double>(size);
    return check(sum / n, squares / n - (sum / n) * (sum / n));
  }

  std::vector<float> x;
  double mean = 0, variance = 0;
};

/// The index of the first element above a limit, three quarters of the way in.
struct Find : Problem {
  static constexpr const char* name = "find_if";
  static constexpr float limit = 1;

  explicit Find(std::size_t n)
      : Problem(n, (n * 3 / 4 + 1) * sizeof(float)), x(random_data<float>(n, 1)), hit(n * 3 / 4) {
    x[hit] = 2 * limit;
  }

  std::vector<float> x;
  std::size_t hit;
};

/// The index of the first least element.
struct MinElement : Problem {
  static constexpr const char* name = "min_element";

  explicit MinElement(std::size_t n) : Problem(n, n * sizeof(float)), x(random_data<float>(n, 1)) {
    for (std::size_t i = 0; i < n; ++i) least = x[i] < x[least] ? i : least;
  }

  std::vector<float> x;
  std::size_t least = 0;
};

}  // namespace bench
