// Sorts and a merge in Boost.Compute.
#include "bench/harness/boost_compute.hpp"

#include <boost/compute/algorithm/merge.hpp>
#include <boost/compute/algorithm/sort.hpp>

#include "problems.hpp"

BENCH(bench::Sort, opencl, "Boost.Compute") {
  auto& queue = bench::compute_queue();
  const auto input = bench::to_compute(problem.keys);
  bench::compute::vector<std::uint32_t> keys(problem.size, queue.get_context());
  run.time(
      [&] {
        bench::compute::copy(input.begin(), input.end(), keys.begin(), queue);
        queue.finish();
      },
      [&] {
        bench::compute::sort(keys.begin(), keys.end(), queue);
        queue.finish();
      },
      [&] { return problem.check(bench::to_vector(keys)); });
}

BENCH(bench::Merge, opencl, "Boost.Compute") {
  auto& queue = bench::compute_queue();
  const auto a = bench::to_compute(problem.a), b = bench::to_compute(problem.b);
  bench::compute::vector<std::uint32_t> out(problem.size, queue.get_context());
  run.time(
      [&] {
        bench::compute::merge(a.begin(), a.end(), b.begin(), b.end(), out.begin(), queue);
        queue.finish();
      },
      [&] { return bench::to_vector(out) == problem.expected; });
}
