// Stencils, transposes, sums along an axis and the sparse product as OpenMP loops.
#include "problems.hpp"

namespace {

template <class Fill>
void time_loop(const bench::Matrix& problem, bench::Run& run, const Fill& fill) {
  std::vector<float> out(problem.expected.size());
  run.time([&] { fill(out.data()); }, [&] { return problem.check(out); });
}

template <class P>
void stencil(const P& problem, bench::Run& run) {
  time_loop(problem, run, [&](float* out) {
#pragma omp parallel for
    for (std::size_t i = 0; i < problem.h; ++i) problem.row(i, out);
  });
}

template <class P>
void transpose(const P& problem, bench::Run& run) {
  time_loop(problem, run, [&](float* out) {
#pragma omp parallel for
    for (std::size_t top = 0; top < problem.h; top += P::band) problem.rows(top, out);
  });
}

template <class P>
void row_sums(const P& problem, bench::Run& run) {
  time_loop(problem, run, [x = problem.x.data(), h = problem.h, w = problem.w](float* out) {
#pragma omp parallel for
    for (std::size_t i = 0; i < h; ++i) {
      float total = 0;
#pragma omp simd reduction(+ : total)
      for (std::size_t j = 0; j < w; ++j) total += x[i * w + j];
      out[i] = total;
    }
  });
}

// Threads share out the rows while their own copies of the sums are small, and else the columns.
template <class P>
void column_sums(const P& problem, bench::Run& run) {
  time_loop(problem, run, [x = problem.x.data(), h = problem.h, w = problem.w](float* out) {
    constexpr std::size_t block = 1 << 14;
    std::fill_n(out, w, 0.0f);
    if (w <= block) {
#pragma omp parallel for reduction(+ : out[:w])
      for (std::size_t i = 0; i < h; ++i) {
#pragma omp simd
        for (std::size_t j = 0; j < w; ++j) out[j] += x[i * w + j];
      }
      return;
    }
#pragma omp parallel for
    for (std::size_t left = 0; left < w; left += block) {
      const std::size_t right = std::min(left + block, w);
      for (std::size_t i = 0; i < h; ++i) {
#pragma omp simd
        for (std::size_t j = left; j < right; ++j) out[j] += x[i * w + j];
      }
    }
  });
}

void time_product(const bench::Sparse& problem, bench::Run& run) {
  std::vector<float> y(problem.rows());
  run.time(
      [&] {
#pragma omp parallel for
        for (std::size_t i = 0; i < y.size(); ++i) y[i] = problem.row(i);
      },
      [&] { return problem.check(y); });
}

}  // namespace

BENCH_ASPECTS(Stencil, host, "OpenMP", stencil);
BENCH_ASPECTS(Transpose, host, "OpenMP", transpose);
BENCH_ASPECTS(RowSums, host, "OpenMP", row_sums);
BENCH_ASPECTS(ColumnSums, host, "OpenMP", column_sums);

BENCH(bench::CsrGrid, host, "OpenMP") { time_product(problem, run); }
BENCH(bench::CsrUneven, host, "OpenMP") { time_product(problem, run); }
