// Scans and compaction with the standard library's parallel algorithms.
#include <execution>

#include "problems.hpp"

namespace {

template <class T>
void time_host_scan(const bench::ScanOf<T>& problem, bench::Run& run) {
  std::vector<T> out(problem.size);
  const auto& x = problem.x;
  T identity{};
  if constexpr (std::is_same_v<T, bench::Map>) identity.scale = 1;
  run.time(
      [&] {
        std::inclusive_scan(std::execution::par_unseq, x.begin(), x.end(), out.begin(),
                            bench::ScanOperator<T>{}, identity);
      },
      [&] { return problem.check(out); });
}

template <class T>
void time_host_copy_if(const bench::CopyIfOf<T>& problem, bench::Run& run) {
  std::vector<T> out(problem.size);
  auto end = out.begin();
  run.time(
      [&] {
        end = std::copy_if(std::execution::par_unseq, problem.x.begin(), problem.x.end(),
                           out.begin(), [](T v) { return bench::CopyIfOf<T>::is_odd(v); });
      },
      [&] { return bench::starts_with(out, end - out.begin(), problem.expected); });
}

template <class Test>
void time_host_copy_if(const bench::CopyIfBy<Test>& problem, bench::Run& run) {
  bench::Words out(problem.size);
  auto end = out.begin();
  run.time(
      [&] {
        end = std::copy_if(std::execution::par_unseq, problem.x.begin(), problem.x.end(),
                           out.begin(), Test{});
      },
      [&] { return bench::starts_with(out, end - out.begin(), problem.expected); });
}

}  // namespace

BENCH(bench::Scan, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanBytes, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanLongs, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanFloats, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::ScanMaps, host, "par_unseq") { time_host_scan(problem, run); }
BENCH(bench::CopyIf, host, "par_unseq") { time_host_copy_if(problem, run); }
BENCH(bench::CopyIfBytes, host, "par_unseq") { time_host_copy_if(problem, run); }
BENCH(bench::CopyIfLongs, host, "par_unseq") { time_host_copy_if(problem, run); }
BENCH(bench::CopyIfMaps, host, "par_unseq") { time_host_copy_if(problem, run); }
BENCH(bench::CopyIfBy<bench::ByRemainder>, host, "par_unseq") { time_host_copy_if(problem, run); }
BENCH(bench::CopyIfBy<bench::ByBranches>, host, "par_unseq") { time_host_copy_if(problem, run); }
