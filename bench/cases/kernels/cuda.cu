// Black-Scholes in Thrust: step by step, with no zip, and fused by hand with its iterators.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

using Floats = thrust::device_vector<float>;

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

template <class F>
void step(const Floats& a, const Floats& b, Floats& out, F f) {
  thrust::transform(a.begin(), a.end(), b.begin(), out.begin(), f);
}

}  // namespace

BENCH(bench::BlackScholes, cuda, "Thrust, in steps") {
  Floats spot(problem.spot), strike(problem.strike), years(problem.years);
  Floats d1(problem.size), owed(problem.size), prices(problem.size);
  const float rate = problem.rate, volatility = problem.volatility;
  const auto log_ratio = [] __host__ __device__(float s, float k) { return logf(s / k); };
  const auto standardise = [=] __host__ __device__(float ratio, float t) {
    const float spread = volatility * sqrtf(t);
    return (ratio + rate * t) / spread + 0.5f * spread;
  };
  const auto share_owed = [=] __host__ __device__(float d, float t) {
    return expf(-rate * t) * normal_cdf(d - volatility * sqrtf(t));
  };
  const auto gained = [] __host__ __device__(float s, float d) { return s * normal_cdf(d); };
  run.time(
      [&] {
        step(spot, strike, d1, log_ratio);
        step(d1, years, d1, standardise);
        step(d1, years, owed, share_owed);
        step(strike, owed, owed, cuda::std::multiplies<>{});
        step(spot, d1, prices, gained);
        step(prices, owed, prices, cuda::std::minus<>{});
      },
      [&] { return problem.check(bench::to_vector(prices)); });
}

BENCH(bench::BlackScholes, cuda, "Thrust, fused") {
  Floats spot(problem.spot), strike(problem.strike), years(problem.years), prices(problem.size);
  const auto options = thrust::make_zip_iterator(spot.begin(), strike.begin(), years.begin());
  const auto price = thrust::make_zip_function(Price{problem.rate, problem.volatility});
  run.time([&] { thrust::transform(options, options + problem.size, prices.begin(), price); },
           [&] { return problem.check(bench::to_vector(prices)); });
}
