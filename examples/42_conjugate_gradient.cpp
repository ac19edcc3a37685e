// Solves A x = b by conjugate gradients, for Poisson's equation or a Matrix Market file. The
// textbook's statements are fused into three kernels a step. Their dot products stay on the device,
// so the host waits only to test for convergence now and then.
#include <cmath>
#include <cstdio>
#include <limits>
#include <span>
#include <vector>

#include <kiln/kiln.hpp>

#include "42_matrices.hpp"
#include "42_matrix_market.hpp"

using Vector = kiln::Buffer<double>;

constexpr double tolerance = 1e-10;
constexpr int iterations_per_test = 25;

std::vector<double> solve(const Matrix& a, const Eigen::VectorXd& b) {
  const kiln::Buffer<int> offsets(std::span(a.outerIndexPtr(), a.rows() + 1));
  const kiln::Buffer<int> columns(std::span(a.innerIndexPtr(), a.nonZeros()));
  const Vector values(std::span(a.valuePtr(), a.nonZeros()));

  Vector x(a.rows(), 0.0), r(std::span(b.data(), b.size())), p = r.clone(), q(a.rows());
  kiln::Scalar<double> rr = kiln::async::inner_product(r, r);
  // An item for each row suits short rows. For long ones, use async::segmented_reduce.
  const auto row_times_p = [&](auto i) {
    kiln::Var<double> total = 0.0;
    kiln::loop(offsets[i], offsets[i + 1], [&](auto k) { total += values[k] * p[columns[k]]; });
    return total;
  };
  // Steps after an exact solution would otherwise divide zero by zero.
  constexpr double tiny = std::numeric_limits<double>::min();

  long iterations = 0;
  kiln::fuse([&] {
    while (rr.get() > tolerance * tolerance * b.squaredNorm() && iterations < 20 * a.rows()) {
      for (int k = 0; k < iterations_per_test; ++k, ++iterations) {
        kiln::tabulate(q, row_times_p);
        const auto alpha = rr / (kiln::async::inner_product(p, q) + tiny);
        x += alpha * p;
        r -= alpha * q;
        const auto next = kiln::async::inner_product(r, r);
        p = r + next / (rr + tiny) * p;
        rr = next;
      }
    }
  });
  std::printf("%td unknowns, %ld iterations, %zu launches\n", a.rows(), iterations,
              kiln::default_executor().stats().launches);
  return x.to_vector();
}

int main(int argc, char** argv) try {
  const Matrix a = argc > 1 ? read_matrix(argv[1]) : poisson(128);
  const Eigen::VectorXd b = a * Eigen::VectorXd::Ones(a.rows());
  std::printf("sum of the entries: %g\n", b.sum());
  const std::vector<double> x = solve(a, b);
  const double residual = (a * Eigen::VectorXd::Map(x.data(), a.rows()) - b).norm() / b.norm();
  std::printf("relative residual: %.1e\n", residual);
  if (residual < 100 * tolerance) return 0;
  std::fprintf(stderr, "error: no convergence; the matrix must be positive definite\n");
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
