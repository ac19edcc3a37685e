// Work on a matrix of floats, square unless the case says otherwise, and a sparse product.
#pragma once

#include <algorithm>
#include <cmath>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

enum class Aspect { square, tall, wide };

/// Of the three names, that for `aspect`.
constexpr const char* name_for(Aspect aspect, const char* square, const char* tall,
                               const char* wide) {
  return aspect == Aspect::square ? square : aspect == Aspect::tall ? tall : wide;
}

/// A matrix of about `n` elements, and what must come of it.
struct Matrix : Problem {
  static constexpr std::size_t thin = 16;

  Matrix(std::size_t n, Aspect aspect, std::size_t passes)
      : Problem(n, 0),
        h(aspect == Aspect::wide   ? thin
          : aspect == Aspect::tall ? std::max<std::size_t>(n / thin, 1)
                                   : static_cast<std::size_t>(std::sqrt(n))),
        w(std::max<std::size_t>(n / h, 1)),
        x(random_data<float>(h * w, 1)) {
    bytes = passes * x.size() * sizeof(float);
  }

  [[nodiscard]] bool check(const std::vector<float>& out) const {
    const auto agree = [](float a, float b) { return close(a, b, 1e-3); };
    return std::equal(out.begin(), out.end(), expected.begin(), expected.end(), agree);
  }

  std::size_t h, w;
  std::vector<float> x, expected;
};

/// Five points, with clamped edges.
template <Aspect A>
struct Stencil : Matrix {
  static constexpr const char* name = name_for(A, "stencil", "stencil_tall", "stencil_wide");

  explicit Stencil(std::size_t n) : Matrix(n, A, 2) {
    expected.resize(x.size());
    for (std::size_t i = 0; i < h; ++i) row(i, expected.data());
  }

  void row(std::size_t i, float* __restrict out) const {
    const float* here = &x[i * w];
    const float* up = i == 0 ? here : here - w;
    const float* down = i + 1 == h ? here : here + w;
    const auto point = [&](std::size_t left, std::size_t j, std::size_t right) {
      out[i * w + j] = up[j] + down[j] + here[left] + here[right] - 4 * here[j];
    };
    point(0, 0, w > 1 ? 1 : 0);
    for (std::size_t j = 1; j + 1 < w; ++j) point(j - 1, j, j + 1);
    if (w > 1) point(w - 2, w - 1, w - 1);
  }
};

template <Aspect A>
struct Transpose : Matrix {
  static constexpr const char* name = name_for(A, "transpose", "transpose_tall", "transpose_wide");

  explicit Transpose(std::size_t n) : Matrix(n, A, 2) {
    expected.resize(x.size());
    for (std::size_t top = 0; top < h; top += band) rows(top, expected.data());
  }

  /// Turns `band` rows, so that each line of the cache is written whole.
  void rows(std::size_t top, float* __restrict out) const {
    for (std::size_t j = 0; j < w; ++j) {
      for (std::size_t i = top; i < std::min(top + band, h); ++i) out[j * h + i] = x[i * w + j];
    }
  }

  static constexpr std::size_t band = 16;
};

template <Aspect A>
struct RowSums : Matrix {
  static constexpr const char* name = name_for(A, "row_sums", "row_sums_tall", "row_sums_wide");

  explicit RowSums(std::size_t n) : Matrix(n, A, 1) {
    bytes += h * sizeof(float);
    for (std::size_t i = 0; i < h; ++i) {
      double total = 0;
      for (std::size_t j = 0; j < w; ++j) total += x[i * w + j];
      expected.push_back(static_cast<float>(total));
    }
  }
};

template <Aspect A>
struct ColumnSums : Matrix {
  static constexpr const char* name =
      name_for(A, "column_sums", "column_sums_tall", "column_sums_wide");

  explicit ColumnSums(std::size_t n) : Matrix(n, A, 1) {
    bytes += w * sizeof(float);
    std::vector<double> totals(w);
    for (std::size_t i = 0; i < h; ++i) {
      for (std::size_t j = 0; j < w; ++j) totals[j] += x[i * w + j];
    }
    expected.assign(totals.begin(), totals.end());
  }
};

/// y = A x, for a matrix in compressed rows with about `n` entries.
struct Sparse : Problem {
  explicit Sparse(std::size_t n) : Problem(n, 0) {}

  void finish() {
    values = random_data<float>(columns.size(), 1);
    x = random_data<float>(rows(), 2);
    bytes = 8 * columns.size() + 12 * rows();
  }

  [[nodiscard]] std::size_t rows() const { return offsets.size() - 1; }

  [[nodiscard]] float row(std::size_t i) const {
    float total = 0;
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) total += values[k] * x[columns[k]];
    return total;
  }

  [[nodiscard]] bool check(const std::vector<float>& y) const {
    for (std::size_t i = 0; i < rows(); ++i) {
      if (!close(y[i], row(i), 1e-4)) return false;
    }
    return true;
  }

  std::vector<int> offsets = {0}, columns;
  std::vector<float> values, x;
};

/// The pattern of Poisson's equation on a square: up to five entries in a row.
struct CsrGrid : Sparse {
  static constexpr const char* name = "csr_grid";

  explicit CsrGrid(std::size_t n) : Sparse(n) {
    const int side = static_cast<int>(std::sqrt(n / 5)) + 1;
    for (int i = 0; i < side * side; ++i) {
      for (const int j : {i - side, i - 1, i, i + 1, i + side}) {
        const bool in_line = j / side == i / side || j % side == i % side;
        if (j >= 0 && j < side * side && in_line) columns.push_back(j);
      }
      offsets.push_back(static_cast<int>(columns.size()));
    }
    finish();
  }
};

/// Rows of 1 to 1024 entries, most of them short, scattered near the diagonal.
struct CsrUneven : Sparse {
  static constexpr const char* name = "csr_uneven";

  explicit CsrUneven(std::size_t n) : Sparse(n) {
    const std::size_t count = n / 32 + 1;
    for (std::size_t i = 0; i < count; ++i) {
      const double uniform = static_cast<double>(random_bits(3, i) >> 11) * 0x1p-53;
      const auto length = static_cast<std::size_t>(std::exp2(10 * uniform * uniform * uniform));
      for (std::size_t k = 0; k < length; ++k) {
        columns.push_back(
            static_cast<int>((i + 4 * k + random_bits(4, columns.size()) % 4) % count));
      }
      std::sort(columns.end() - length, columns.end());
      offsets.push_back(static_cast<int>(columns.size()));
    }
    finish();
  }
};

}  // namespace bench

/// Adds `solve`, a function template, as a contender for each aspect of `Problem`.
#define BENCH_ASPECTS(Problem, kind, name, solve)                                        \
  [[maybe_unused]] static const bool added_##Problem[] = {                               \
      bench::add<bench::Problem<bench::Aspect::square>, solve>(name, bench::Kind::kind), \
      bench::add<bench::Problem<bench::Aspect::tall>, solve>(name, bench::Kind::kind),   \
      bench::add<bench::Problem<bench::Aspect::wide>, solve>(name, bench::Kind::kind)}
