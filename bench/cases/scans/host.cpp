// Scans and compaction with the standard library's parallel algorithms.
#include <execution>

#include "problems.hpp"

namespace {

template <class T>
void time_host_scan(const bench::ScanOf<T>& problem, bench::Run& run) {
  std::vector<T> out(problem.size);
  run.time(
      [&] {
        std::inclusive_scan(std::execution::par_unseq, problem.x.begin(), problem.x.end(),
                            out.begin(), std::plus<T>{}, T{0});
      },
      [&] { return out == problem.expected; });
}

}  // namespace

BENCH(bench::Scan, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanBytes, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanLongs, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanFloats, host, "par_unseq") { time_host_scan(problem, run); }

BENCH(bench::CopyIf, host, "par_unseq") {
  bench::Words out(problem.size);
  auto end = out.begin();
  run.time(
      [&] {
        end = std::copy_if(std::execution::par_unseq, problem.x.begin(), problem.x.end(),
                           out.begin(), [](auto v) { return (v & 1) != 0; });
      },
      [&] { return bench::starts_with(out, end - out.begin(), problem.expected); });
}
