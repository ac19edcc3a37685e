// Triad, math and sum in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace {

template <class Assign>
void time_elementwise(const bench::Elementwise& problem, bench::Run& run, const Assign& assign) {
  const kiln::Buffer<float> x(problem.x), y(problem.y);
  kiln::Buffer<float> out(problem.size);
  run.time(
      [&] {
        assign(out, x, y, problem.s);
        out.executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

}  // namespace

BENCH(bench::Triad, kiln, "Kiln") {
  time_elementwise(problem, run, [](auto& out, auto& x, auto& y, float s) { out = x + s * y; });
}

BENCH(bench::Math, kiln, "Kiln") {
  time_elementwise(problem, run, [](auto& out, auto& x, auto& y, float s) {
    out = kiln::exp(-x * s) * kiln::sin(y) + kiln::log(1 + x) * kiln::sqrt(y);
  });
}

BENCH(bench::Sum, kiln, "Kiln") {
  const kiln::Buffer<float> x(problem.x);
  float sum = 0;
  run.time([&] { sum = kiln::sum(x); }, [&] { return problem.check(sum); });
}

BENCH(bench::SumWords, kiln, "Kiln") {
  const kiln::Buffer<std::uint32_t> x(problem.x);
  std::uint32_t sum = 0;
  run.time([&] { sum = kiln::reduce(x, 0U); }, [&] { return sum == problem.expected; });
}
