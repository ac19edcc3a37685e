// Sorts in Highway's vqsort, which uses one thread and is not stable.
#include <hwy/contrib/sort/vqsort.h>

#include "problems.hpp"

namespace {

template <class T>
void time_vqsort(const bench::SortOf<T>& problem, bench::Run& run) {
  const hwy::Sorter sorter;
  std::vector<T> keys;
  run.time([&] { keys = problem.keys; },
           [&] { sorter(keys.data(), keys.size(), hwy::SortAscending{}); },
           [&] { return problem.check(keys); });
}

}  // namespace

BENCH(bench::Sort, host, "vqsort") { time_vqsort(problem, run); }
BENCH(bench::SortLongs, host, "vqsort") { time_vqsort(problem, run); }
BENCH(bench::SortFloats, host, "vqsort") { time_vqsort(problem, run); }
BENCH(bench::SortSorted, host, "vqsort") { time_vqsort(problem, run); }
BENCH(bench::SortLowEntropy, host, "vqsort") { time_vqsort(problem, run); }
