// Sorts in Highway's vqsort, which uses one thread and is not stable.
#include <hwy/contrib/sort/vqsort.h>

#include <hwy/targets.h>

#include <chrono>

#include "problems.hpp"

namespace {

// Its AVX-512 form is several times slower than its AVX2 form on some processors.
void choose_faster_form(bench::Run& run) {
  const auto time_without = [](std::int64_t targets) {
    hwy::DisableTargets(targets);
    auto least = std::chrono::steady_clock::duration::max();
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      auto keys = bench::random_data<std::uint32_t>(1 << 15, seed);
      const hwy::Sorter sorter;
      const auto start = std::chrono::steady_clock::now();
      sorter(keys.data(), keys.size(), hwy::SortAscending{});
      least = std::min(least, std::chrono::steady_clock::now() - start);
    }
    return least;
  };
  constexpr std::int64_t avx512 = HWY_AVX2 - 1;  // Better targets have lower bits.
  const bool narrow = time_without(avx512) < time_without(0) * 0.9;
  hwy::DisableTargets(narrow ? avx512 : 0);
  if (narrow) run.note("AVX-512 off, which is faster here");
}

template <class T>
void time_vqsort(const bench::SortOf<T>& problem, bench::Run& run) {
  choose_faster_form(run);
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
