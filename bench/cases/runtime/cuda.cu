// Small calls as bare CUDA launches.
#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }

void time_launches(const bench::Queued& problem, bench::Run& run) {
  thrust::device_vector<float> x(problem.x), y(problem.size);
  run.time(
      [&] {
        y = problem.zeros;
        bench::wait_for_cuda();
      },
      [&] {
        for (int i = 0; i < problem.calls; ++i) {
          saxpy<<<1, problem.size>>>(problem.a, bench::raw(x), bench::raw(y));
        }
        bench::wait_for_cuda();
      },
      [&] { return problem.check(bench::to_vector(y)); });
}

}  // namespace

BENCH(bench::Queued, cuda, "CUDA") { time_launches(problem, run); }
BENCH(bench::RoundTrip, cuda, "CUDA") { time_launches(problem, run); }
