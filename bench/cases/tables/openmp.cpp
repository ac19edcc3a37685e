// Segmented sorts with std::sort on each segment, which OpenMP shares among the cores.
#include "problems.hpp"

namespace {

template <class P>
void sort_segments(const P& problem, bench::Run& run) {
  std::vector<float> keys;
  const std::size_t segments = problem.offsets.size() - 1;
  run.time([&] { keys = problem.keys; },
           [&] {
#pragma omp parallel for schedule(guided)
             for (std::size_t s = 0; s < segments; ++s) {
               std::sort(keys.data() + problem.offsets[s], keys.data() + problem.offsets[s + 1]);
             }
           },
           [&] { return keys == problem.sorted; });
}

}  // namespace

BENCH_EACH(host, "OpenMP", sort_segments, bench::SortRows, BENCH_SEGMENTS);
