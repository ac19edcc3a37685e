// The parts of kiln-costs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

namespace bench {

/// How often the calling thread has called `operator new`.
std::size_t heap_allocations();

/// While this is on, a launch stops at the driver's door, so that only Kiln's share is timed.
void drop_launches(bool on);

/// Prints the time per operation of tracing and printing ever larger lambdas.
void report_tracing();

/// The median of `runs` calls of `work`.
template <class F>
double median_seconds(std::size_t runs, const F& work) {
  std::vector<double> times(runs);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[runs / 2];
}

}  // namespace bench
