// Triad, math and sum with the standard library's parallel algorithms.
#include <algorithm>
#include <execution>

#include "problems.hpp"

namespace {

template <class F>
void time_elementwise(const bench::Elementwise& problem, bench::Run& run, F f) {
  std::vector<float> out(problem.size);
  run.time(
      [&] {
        std::transform(std::execution::par_unseq, problem.x.begin(), problem.x.end(),
                       problem.y.begin(), out.begin(), f);
      },
      [&] { return problem.check(out); });
}

}  // namespace

BENCH(bench::Triad, host, "par_unseq") {
  time_elementwise(problem, run, [s = problem.s](float x, float y) { return x + s * y; });
}

BENCH(bench::Math, host, "par_unseq") {
  time_elementwise(problem, run,
                   [s = problem.s](float x, float y) { return bench::Math::formula(x, y, s); });
}

BENCH(bench::Sum, host, "par_unseq") {
  float sum = 0;
  run.time(
      [&] { sum = std::reduce(std::execution::par_unseq, problem.x.begin(), problem.x.end()); },
      [&] { return problem.check(sum); });
}

BENCH(bench::SumWords, host, "par_unseq") {
  std::uint32_t sum = 0;
  run.time(
      [&] { sum = std::reduce(std::execution::par_unseq, problem.x.begin(), problem.x.end()); },
      [&] { return sum == problem.expected; });
}
