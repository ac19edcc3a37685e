// Black-Scholes in Thrust, fused by hand with its iterators.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

__host__ __device__ float normal_cdf(float x) { return 0.5f * erfcf(x * -0.70710678f); }

struct Price {
  __host__ __device__ float operator()(float spot, float strike, float years) const {
    const float spread = volatility * sqrtf(years);
    const float d1 = (logf(spot / strike) + rate * years) / spread + 0.5f * spread;
    return spot * normal_cdf(d1) - strike * expf(-rate * years) * normal_cdf(d1 - spread);
  }

  float rate;
  float volatility;
};

}  // namespace

BENCH(bench::BlackScholes, cuda, "Thrust, fused") {
  thrust::device_vector<float> spot(problem.spot), strike(problem.strike), years(problem.years);
  thrust::device_vector<float> prices(problem.size);
  const auto options = thrust::make_zip_iterator(spot.begin(), strike.begin(), years.begin());
  const auto price = thrust::make_zip_function(Price{problem.rate, problem.volatility});
  run.time([&] { thrust::transform(options, options + problem.size, prices.begin(), price); },
           [&] { return problem.check(bench::to_vector(prices)); });
}
