// Small calls and transfers through the bare OpenCL API and in Boost.Compute, which also makes the
// objects that the bare calls need.
#include "bench/harness/boost_compute.hpp"

#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/closure.hpp>

#include "problems.hpp"

namespace {

using Floats = bench::compute::vector<float>;

template <class F>
void time_queued(const bench::Queued& problem, bench::Run& run, Floats& y, const F& call) {
  auto& queue = bench::compute_queue();
  run.time(
      [&] { bench::compute::copy(problem.zeros.begin(), problem.zeros.end(), y.begin(), queue); },
      [&] {
        for (int i = 0; i < problem.calls; ++i) call();
        queue.finish();
      },
      [&] { return problem.check(bench::to_vector(y)); });
}

void time_bare_calls(const bench::Queued& problem, bench::Run& run) {
  auto& queue = bench::compute_queue();
  Floats x = bench::to_compute(problem.x), y = bench::to_compute(problem.zeros);
  auto kernel = bench::compute::kernel::create_with_source(
      "kernel void saxpy(float a, global const float* x, global float* y) {"
      "  y[get_global_id(0)] += a * x[get_global_id(0)];"
      "}",
      "saxpy", queue.get_context());
  kernel.set_args(problem.a, x, y);
  time_queued(problem, run, y, [&] {
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &problem.size, nullptr, 0, nullptr, nullptr);
  });
}

}  // namespace

BENCH(bench::Queued, opencl, "clEnqueueNDRangeKernel") { time_bare_calls(problem, run); }
BENCH(bench::RoundTrip, opencl, "clEnqueueNDRangeKernel") { time_bare_calls(problem, run); }

BENCH(bench::Queued, opencl, "Boost.Compute") {
  Floats x = bench::to_compute(problem.x), y = bench::to_compute(problem.zeros);
  float a = problem.a;
  BOOST_COMPUTE_CLOSURE(float, saxpy, (float u, float v), (a), { return a * u + v; });
  time_queued(problem, run, y, [&] {
    bench::compute::transform(x.begin(), x.end(), y.begin(), y.begin(), saxpy,
                              bench::compute_queue());
  });
}

BENCH(bench::Upload, opencl, "clEnqueueWriteBuffer") {
  auto& queue = bench::compute_queue();
  const Floats x(problem.size, queue.get_context());
  run.time(
      [&] {
        clEnqueueWriteBuffer(queue, x.get_buffer().get(), CL_TRUE, 0, problem.bytes,
                             problem.host.data(), 0, nullptr, nullptr);
        queue.finish();
      },
      [&] { return bench::to_vector(x) == problem.host; });
}

BENCH(bench::Download, opencl, "clEnqueueReadBuffer") {
  const Floats x = bench::to_compute(problem.host);
  std::vector<float> target(problem.size);
  run.time(
      [&] {
        clEnqueueReadBuffer(bench::compute_queue(), x.get_buffer().get(), CL_TRUE, 0, problem.bytes,
                            target.data(), 0, nullptr, nullptr);
      },
      [&] { return target == problem.host; });
}
