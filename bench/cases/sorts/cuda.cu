// Sorts and a merge in CUB. The radix sorts take a double buffer, which is their fastest form.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

// An input, and the two arrays between which a sort goes back and forth.
template <class T>
struct Sides {
  explicit Sides(const std::vector<T>& host) : input(host), front(host.size()), back(host.size()) {
    reset();
  }

  void reset() {
    bench::check_cuda(cudaMemcpy(bench::raw(front), bench::raw(input), input.size() * sizeof(T),
                                 cudaMemcpyDeviceToDevice));
    both = {bench::raw(front), bench::raw(back)};
    bench::wait_for_cuda();
  }

  [[nodiscard]] std::vector<T> result() const {
    return bench::to_vector(both.selector == 0 ? front : back);
  }

  thrust::device_vector<T> input, front, back;
  cub::DoubleBuffer<T> both;
};

template <class Call>
auto awaited(Call call) {
  return [queue = bench::with_scratch(call)] {
    queue();
    bench::wait_for_cuda();
  };
}

template <class T>
void time_radix_sort(const bench::SortOf<T>& problem, bench::Run& run) {
  Sides<T> keys(problem.keys);
  const auto n = static_cast<std::uint32_t>(problem.size);
  run.time([&] { keys.reset(); }, awaited([&](void* scratch, std::size_t& bytes) {
             return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.both, n);
           }),
           [&] { return problem.check(keys.result()); });
}

struct Falling {
  __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return a > b; }
};

}  // namespace

BENCH(bench::Sort, cuda, "CUB") { time_radix_sort(problem, run); }
BENCH(bench::SortBytes, cuda, "CUB") { time_radix_sort(problem, run); }
BENCH(bench::SortLongs, cuda, "CUB") { time_radix_sort(problem, run); }
BENCH(bench::SortFloats, cuda, "CUB") { time_radix_sort(problem, run); }
BENCH(bench::SortSorted, cuda, "CUB") { time_radix_sort(problem, run); }
BENCH(bench::SortLowEntropy, cuda, "CUB") { time_radix_sort(problem, run); }

BENCH(bench::SortByComparator, cuda, "CUB") {
  thrust::device_vector<std::uint32_t> input(problem.keys), keys(problem.size);
  const auto n = static_cast<std::uint32_t>(problem.size);
  run.time(
      [&] {
        keys = input;
        bench::wait_for_cuda();
      },
      awaited([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, bench::raw(keys), n, Falling{});
      }),
      [&] { return problem.check(bench::to_vector(keys)); });
}

BENCH(bench::SortByKey, cuda, "CUB") {
  Sides<std::uint32_t> keys(problem.keys), values(problem.values);
  const auto n = static_cast<std::uint32_t>(problem.size);
  run.time(
      [&] {
        keys.reset();
        values.reset();
      },
      awaited([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.both, values.both, n);
      }),
      [&] { return problem.check(keys.result(), values.result()); });
}

BENCH(bench::Merge, cuda, "CUB") {
  thrust::device_vector<std::uint32_t> a(problem.a), b(problem.b), out(problem.size);
  run.time(awaited([&](void* scratch, std::size_t& bytes) {
             return cub::DeviceMerge::MergeKeys(scratch, bytes, bench::raw(a), a.size(),
                                                bench::raw(b), b.size(), bench::raw(out));
           }),
           [&] { return bench::to_vector(out) == problem.expected; });
}
