// Scan, compaction and reduction by key in Boost.Compute.
#include "bench/harness/boost_compute.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/function.hpp>

#include "problems.hpp"

using ComputeWords = bench::compute::vector<std::uint32_t>;

BENCH(bench::Scan, opencl, "Boost.Compute") {
  auto& queue = bench::compute_queue();
  const auto x = bench::to_compute(problem.x);
  ComputeWords out(problem.size, queue.get_context());
  run.time(
      [&] {
        bench::compute::inclusive_scan(x.begin(), x.end(), out.begin(), queue);
        queue.finish();
      },
      [&] { return problem.check(bench::to_vector(out)); });
}

BENCH(bench::CopyIf, opencl, "Boost.Compute") {
  auto& queue = bench::compute_queue();
  const auto x = bench::to_compute(problem.x);
  ComputeWords out(problem.size, queue.get_context());
  BOOST_COMPUTE_FUNCTION(bool, is_odd, (std::uint32_t v), { return v & 1; });
  std::size_t count = 0;
  run.time(
      [&] {
        count = bench::compute::copy_if(x.begin(), x.end(), out.begin(), is_odd, queue).get_index();
        queue.finish();
      },
      [&] { return bench::starts_with(bench::to_vector(out), count, problem.expected); });
}

BENCH(bench::ReduceByKey, opencl, "Boost.Compute") {
  auto& queue = bench::compute_queue();
  const auto keys = bench::to_compute(problem.keys), values = bench::to_compute(problem.values);
  ComputeWords keys_out(problem.size, queue.get_context());
  ComputeWords totals(problem.size, queue.get_context());
  std::size_t runs = 0;
  run.time(
      [&] {
        runs = bench::compute::reduce_by_key(keys.begin(), keys.end(), values.begin(),
                                             keys_out.begin(), totals.begin(), queue)
                   .first.get_index();
        queue.finish();
      },
      [&] { return problem.check(bench::to_vector(keys_out), bench::to_vector(totals), runs); });
}
