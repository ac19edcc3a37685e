// Stencils, transposes, sums along an axis and the sparse product in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace {

namespace views = kiln::views;
using kiln::Buffer;

template <class Compute>
void time_matrix(const bench::Matrix& problem, bench::Run& run, const Compute& compute) {
  const auto u = Buffer<float>(problem.x) | views::reshape(problem.h, problem.w);
  Buffer<float> out(problem.expected.size());
  run.time(
      [&] {
        compute(out, u);
        out.executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

constexpr auto laplacian = [](auto at) {
  return at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0);
};
constexpr auto smooth = [](auto& out, auto& u) {
  out = u | views::stencil(kiln::edge::clamp, laplacian);
};
constexpr auto turn = [](auto& out, auto& u) { out = u | views::transpose; };
constexpr auto add_rows = [](auto& out, auto& u) { out = kiln::sum(u, kiln::Axis{1}); };
constexpr auto add_columns = [](auto& out, auto& u) { out = kiln::sum(u, kiln::Axis{0}); };

template <class P>
void stencil(const P& problem, bench::Run& run) {
  time_matrix(problem, run, smooth);
}

template <class P>
void transpose(const P& problem, bench::Run& run) {
  time_matrix(problem, run, turn);
}

template <class P>
void row_sums(const P& problem, bench::Run& run) {
  time_matrix(problem, run, add_rows);
}

template <class P>
void column_sums(const P& problem, bench::Run& run) {
  time_matrix(problem, run, add_columns);
}

void time_product(const bench::Sparse& problem, bench::Run& run, bool by_rows) {
  const Buffer<int> offsets(problem.offsets), columns(problem.columns);
  const Buffer<float> values(problem.values), x(problem.x);
  Buffer<float> y(problem.rows());
  const auto row = [&](auto i) {
    kiln::Var<float> total = 0.0f;
    kiln::loop(offsets[i], offsets[i + 1], [&](auto k) { total += values[k] * x[columns[k]]; });
    return total;
  };
  run.time(
      [&] {
        if (by_rows) {
          kiln::tabulate(y, row);
        } else {
          kiln::async::segmented_reduce(values * (x | views::gather(columns)), offsets, y);
        }
        y.executor().finish();
      },
      [&] { return problem.check(y.to_vector()); });
}

}  // namespace

BENCH_ASPECTS(Stencil, kiln, "Kiln", stencil);
BENCH_ASPECTS(Transpose, kiln, "Kiln", transpose);
BENCH_ASPECTS(RowSums, kiln, "Kiln", row_sums);
BENCH_ASPECTS(ColumnSums, kiln, "Kiln", column_sums);

BENCH(bench::CsrGrid, kiln, "Kiln") { time_product(problem, run, false); }
BENCH(bench::CsrGrid, opencl, "Kiln, a loop for each row") { time_product(problem, run, true); }
BENCH(bench::CsrUneven, kiln, "Kiln") { time_product(problem, run, false); }
BENCH(bench::CsrUneven, opencl, "Kiln, a loop for each row") { time_product(problem, run, true); }
