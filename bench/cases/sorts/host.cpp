// Sorts, a merge and top_k with the standard library's parallel algorithms.
#include <algorithm>
#include <execution>

#include "problems.hpp"

namespace {

using std::execution::par_unseq;

template <class T, class Less>
void time_host_sort(const bench::SortOf<T, Less>& problem, bench::Run& run) {
  std::vector<T> keys;
  run.time([&] { keys = problem.keys; },
           [&] { std::sort(par_unseq, keys.begin(), keys.end(), Less{}); },
           [&] { return problem.check(keys); });
}

}  // namespace

BENCH(bench::Sort, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortBytes, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortLongs, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortFloats, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortSorted, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortLowEntropy, host, "par_unseq") { time_host_sort(problem, run); }
BENCH(bench::SortByComparator, host, "par_unseq") { time_host_sort(problem, run); }

// Each key is packed above its value beforehand.
BENCH(bench::SortByKey, host, "par_unseq") {
  std::vector<std::uint64_t> pairs(problem.size);
  run.time(
      [&] {
        for (std::size_t i = 0; i < problem.size; ++i) {
          pairs[i] = std::uint64_t{problem.keys[i]} << 32 | problem.values[i];
        }
      },
      [&] { std::sort(par_unseq, pairs.begin(), pairs.end(), std::less<>{}); },
      [&] {
        std::vector<std::uint32_t> keys(problem.size);
        for (std::size_t i = 0; i < problem.size; ++i) keys[i] = pairs[i] >> 32;
        return problem.check(keys, {pairs.begin(), pairs.end()});
      });
}

BENCH(bench::Merge, host, "par_unseq") {
  std::vector<std::uint32_t> out(problem.size);
  const auto &a = problem.a, &b = problem.b;
  run.time([&] { std::merge(par_unseq, a.begin(), a.end(), b.begin(), b.end(), out.begin()); },
           [&] { return out == problem.expected; });
}

// The serial form, which keeps a small heap.
BENCH(bench::TopK, host, "partial_sort_copy") {
  std::vector<std::uint32_t> top(problem.expected.size());
  run.time(
      [&] {
        std::partial_sort_copy(problem.keys.begin(), problem.keys.end(), top.begin(), top.end(),
                               std::greater<>{});
      },
      [&] { return top == problem.expected; });
}
