// CUB's two segmented sorts, and its way to sum by key: a sort, and a reduction of the runs.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

using bench::raw;

void time_segments(const bench::SegmentSort& problem, bench::Run& run, bool by_radix) {
  thrust::device_vector<float> keys(problem.keys), sorted(problem.size);
  thrust::device_vector<int> offsets(problem.offsets);
  const int n = static_cast<int>(problem.size), segments = static_cast<int>(offsets.size() - 1);
  const auto queue = bench::with_scratch([&](void* scratch, std::size_t& bytes) {
    return by_radix
               ? cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, raw(keys), raw(sorted), n,
                                                         segments, raw(offsets), raw(offsets) + 1)
               : cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, raw(keys), raw(sorted), n,
                                                          segments, raw(offsets), raw(offsets) + 1);
  });
  run.time(
      [&] {
        queue();
        bench::wait_for_cuda();
      },
      [&] { return bench::to_vector(sorted) == problem.sorted; });
}

template <class P>
void sort_by_size(const P& problem, bench::Run& run) {
  time_segments(problem, run, false);
}

template <class P>
void sort_by_radix(const P& problem, bench::Run& run) {
  time_segments(problem, run, true);
}

template <class P>
void group(const P& problem, bench::Run& run) {
  const int n = static_cast<int>(problem.size);
  thrust::device_vector<std::uint64_t> keys(problem.keys), sorted(n), found(n);
  thrust::device_vector<float> values(problem.values), moved(n), totals(n);
  thrust::device_vector<int> count(1);
  const auto sort = bench::with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, raw(keys), raw(sorted), raw(values),
                                           raw(moved), n);
  });
  const auto reduce = bench::with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, raw(sorted), raw(found), raw(moved),
                                          raw(totals), raw(count), cuda::std::plus<>{}, n);
  });
  int groups = 0;
  run.time(
      [&] {
        sort();
        reduce();
        groups = count[0];
      },
      [&] {
        std::vector<std::uint64_t> distinct = bench::to_vector(found);
        distinct.resize(groups);
        return problem.check(distinct, bench::to_vector(totals), 1e-3);
      });
}

}  // namespace

BENCH_EACH(cuda, "CUB", sort_by_size, bench::SortRows, BENCH_SEGMENTS);
BENCH_EACH(cuda, "CUB, radix", sort_by_radix, bench::SortRows, BENCH_SEGMENTS);
BENCH_EACH(cuda, "CUB, sort and reduce", group, BENCH_GROUPS);
