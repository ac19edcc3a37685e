// Triad, math and sum in Thrust and CUB.
#include <thrust/transform.h>
#include <cub/device/device_reduce.cuh>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

template <class F>
void time_elementwise(const bench::Elementwise& problem, bench::Run& run, F f) {
  thrust::device_vector<float> x(problem.x), y(problem.y), out(problem.size);
  run.time([&] { thrust::transform(x.begin(), x.end(), y.begin(), out.begin(), f); },
           [&] { return problem.check(bench::to_vector(out)); });
}

}  // namespace

BENCH(bench::Triad, cuda, "Thrust") {
  const float s = problem.s;
  time_elementwise(problem, run, [s] __host__ __device__(float x, float y) { return x + s * y; });
}

BENCH(bench::Math, cuda, "Thrust") {
  const float s = problem.s;
  time_elementwise(problem, run, [s] __host__ __device__(float x, float y) {
    return expf(-x * s) * sinf(y) + logf(1 + x) * sqrtf(y);
  });
}

BENCH(bench::Sum, cuda, "CUB") {
  thrust::device_vector<float> x(problem.x), total(1);
  const auto reduce = bench::with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, bench::raw(x), bench::raw(total), x.size());
  });
  float sum = 0;
  run.time(
      [&] {
        reduce();
        bench::check_cuda(cudaMemcpy(&sum, bench::raw(total), sizeof sum, cudaMemcpyDeviceToHost));
      },
      [&] { return problem.check(sum); });
}
