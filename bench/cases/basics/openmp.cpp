// Triad, math and sum with OpenMP, whose fast math calls glibc's vector functions.
#include "problems.hpp"

namespace {

template <class F>
void time_elementwise(const bench::Elementwise& problem, bench::Run& run, F f) {
  std::vector<float> result(problem.size);
  run.time(
      [&] {
        const float *x = problem.x.data(), *y = problem.y.data(), s = problem.s;
        float* out = result.data();
        const std::size_t n = problem.size;
#pragma omp parallel for simd firstprivate(x, y, s, out)
        for (std::size_t i = 0; i < n; ++i) out[i] = f(x[i], y[i], s);
      },
      [&] { return problem.check(result); });
}

}  // namespace

BENCH(bench::Triad, host, "OpenMP") {
  time_elementwise(problem, run, [](float x, float y, float s) { return x + s * y; });
}

BENCH(bench::Math, host, "OpenMP, fast math") {
  time_elementwise(problem, run,
                   [](float x, float y, float s) { return bench::Math::formula(x, y, s); });
}

BENCH(bench::Sum, host, "OpenMP") {
  float total = 0;
  run.time(
      [&] {
        const float* x = problem.x.data();
        const std::size_t n = problem.size;
        float sum = 0;
#pragma omp parallel for simd firstprivate(x) reduction(+ : sum)
        for (std::size_t i = 0; i < n; ++i) sum += x[i];
        total = sum;
      },
      [&] { return problem.check(total); });
}
