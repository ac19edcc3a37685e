// Small calls and transfers in Kiln.
#include <kiln/algorithms/transform.hpp>

#include "problems.hpp"

namespace {

void time_calls(const bench::Queued& problem, bench::Run& run) {
  const kiln::Buffer<float> x(problem.x);
  kiln::Buffer<float> y(problem.size);
  const float a = problem.a;
  run.time(
      [&] {
        kiln::copy(problem.zeros, y);
        y.executor().finish();
      },
      [&] {
        for (int i = 0; i < problem.calls; ++i) {
          kiln::transform(x, y, y, [=](auto u, auto v) { return a * u + v; });
        }
        y.executor().finish();
      },
      [&] { return problem.check(y.to_vector()); });
}

}  // namespace

BENCH(bench::Queued, kiln, "Kiln") { time_calls(problem, run); }
BENCH(bench::RoundTrip, kiln, "Kiln") { time_calls(problem, run); }

BENCH(bench::Upload, kiln, "Kiln") {
  kiln::Buffer<float> x(problem.size);
  run.time(
      [&] {
        kiln::copy(problem.host, x);
        x.executor().finish();
      },
      [&] { return x.to_vector() == problem.host; });
}

BENCH(bench::Download, kiln, "Kiln") {
  const kiln::Buffer<float> x(problem.host);
  std::vector<float> target(problem.size);
  run.time([&] { kiln::copy(x, target); }, [&] { return target == problem.host; });
}
