// Triad, math and sum in Boost.Compute.
#include "bench/harness/boost_compute.hpp"

#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/closure.hpp>

#include "problems.hpp"

namespace {

template <class F>
void time_elementwise(const bench::Elementwise& problem, bench::Run& run, const F& f) {
  auto& queue = bench::compute_queue();
  const auto x = bench::to_compute(problem.x), y = bench::to_compute(problem.y);
  bench::compute::vector<float> out(problem.size, queue.get_context());
  run.time(
      [&] {
        bench::compute::transform(x.begin(), x.end(), y.begin(), out.begin(), f, queue);
        queue.finish();
      },
      [&] { return problem.check(bench::to_vector(out)); });
}

}  // namespace

BENCH(bench::Triad, opencl, "Boost.Compute") {
  float s = problem.s;
  BOOST_COMPUTE_CLOSURE(float, triad, (float x, float y), (s), { return x + s * y; });
  time_elementwise(problem, run, triad);
}

BENCH(bench::Math, opencl, "Boost.Compute") {
  float s = problem.s;
  BOOST_COMPUTE_CLOSURE(float, math, (float x, float y), (s),
                        { return exp(-x * s) * sin(y) + log(1 + x) * sqrt(y); });
  time_elementwise(problem, run, math);
}

BENCH(bench::Sum, opencl, "Boost.Compute") {
  const auto x = bench::to_compute(problem.x);
  float sum = 0;
  run.time([&] { bench::compute::reduce(x.begin(), x.end(), &sum, bench::compute_queue()); },
           [&] { return problem.check(sum); });
}
