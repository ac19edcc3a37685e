// Scans, compaction, reductions by key and by segment, and histograms in CUB.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

using bench::raw;
using DeviceWords = thrust::device_vector<std::uint32_t>;

struct IsOdd {
  template <class T>
  __device__ bool operator()(T value) const {
    return value & 1;
  }
  __device__ bool operator()(bench::Map map) const { return map.shift & 1; }
};

struct RowOf {
  unsigned width;
  __host__ __device__ unsigned operator()(unsigned i) const { return i / width; }
};

template <class T>
std::vector<T> first_of(const thrust::device_vector<T>& vector, int count) {
  std::vector<T> host(count);
  thrust::copy_n(vector.begin(), count, host.begin());
  return host;
}

template <class Call, class Check>
void time_queued(bench::Run& run, Call call, Check check) {
  const auto work = bench::with_scratch(call);
  run.time(
      [&] {
        work();
        bench::wait_for_cuda();
      },
      check);
}

/// `call` leaves a count in its third argument, which is read as a part of the work.
template <class Call, class Check>
void time_counted(bench::Run& run, Call call, Check check) {
  thrust::device_vector<int> counter(1);
  const auto work = bench::with_scratch(
      [&](void* scratch, std::size_t& bytes) { return call(scratch, bytes, raw(counter)); });
  int count = 0;
  run.time(
      [&] {
        work();
        bench::check_cuda(cudaMemcpy(&count, raw(counter), sizeof count, cudaMemcpyDeviceToHost));
      },
      [&] { return check(count); });
}

template <class T>
void time_scan(const bench::ScanOf<T>& problem, bench::Run& run) {
  thrust::device_vector<T> x(problem.x), out(problem.size);
  const auto scan = [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<T, bench::Map>) {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, raw(x), raw(out), bench::Compose{},
                                            int(x.size()));
    } else {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, raw(x), raw(out), int(x.size()));
    }
  };
  time_queued(run, scan, [&] { return problem.check(bench::to_vector(out)); });
}

template <class T>
void time_copy_if(const bench::CopyIfOf<T>& problem, bench::Run& run) {
  thrust::device_vector<T> x(problem.x), out(problem.size);
  time_counted(
      run,
      [&](void* scratch, std::size_t& bytes, int* count) {
        return cub::DeviceSelect::If(scratch, bytes, raw(x), raw(out), count, x.size(), IsOdd{});
      },
      [&](int count) { return first_of(out, count) == problem.expected; });
}

template <class T>
void time_reduce_by_key(const bench::ReduceByKeyOf<T>& problem, bench::Run& run) {
  thrust::device_vector<T> keys(problem.keys), values(problem.values);
  thrust::device_vector<T> keys_out(problem.size), totals(problem.size);
  time_counted(
      run,
      [&](void* scratch, std::size_t& bytes, int* runs) {
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, raw(keys), raw(keys_out), raw(values),
                                              raw(totals), runs, cuda::std::plus<>{},
                                              int(keys.size()));
      },
      [&](int runs) {
        return problem.check(first_of(keys_out, runs), first_of(totals, runs), runs);
      });
}

}  // namespace

BENCH(bench::Scan, cuda, "CUB") { time_scan(problem, run); }
BENCH(bench::ScanBytes, cuda, "CUB") { time_scan(problem, run); }
BENCH(bench::ScanLongs, cuda, "CUB") { time_scan(problem, run); }
BENCH(bench::ScanFloats, cuda, "CUB") { time_scan(problem, run); }
BENCH(bench::ScanMaps, cuda, "CUB") { time_scan(problem, run); }
BENCH(bench::CopyIf, cuda, "CUB") { time_copy_if(problem, run); }
BENCH(bench::CopyIfBytes, cuda, "CUB") { time_copy_if(problem, run); }
BENCH(bench::CopyIfLongs, cuda, "CUB") { time_copy_if(problem, run); }
BENCH(bench::CopyIfMaps, cuda, "CUB") { time_copy_if(problem, run); }
BENCH(bench::ReduceByKey, cuda, "CUB") { time_reduce_by_key(problem, run); }
BENCH(bench::ReduceByKeyLongs, cuda, "CUB") { time_reduce_by_key(problem, run); }

BENCH(bench::ScanSlice, cuda, "CUB") {
  constexpr std::size_t offset = bench::ScanSlice::offset;
  DeviceWords x(offset + problem.size), out(offset + problem.size);
  thrust::copy(problem.x.begin(), problem.x.end(), x.begin() + offset);
  const auto scan = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, raw(x) + offset, raw(out) + offset,
                                         int(problem.size));
  };
  time_queued(run, scan, [&] {
    bench::Words sums(problem.size);
    thrust::copy(out.begin() + offset, out.end(), sums.begin());
    return problem.check(sums);
  });
}

BENCH(bench::ScanByKey, cuda, "CUB") {
  DeviceWords keys(problem.keys), values(problem.values), out(problem.size);
  const auto scan = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, raw(keys), raw(values), raw(out),
                                              int(out.size()));
  };
  time_queued(run, scan, [&] { return bench::to_vector(out) == problem.expected; });
}

BENCH(bench::ScanRows, cuda, "CUB") {
  DeviceWords values(problem.values), out(problem.size);
  const auto rows = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                    RowOf{unsigned(problem.width)});
  const auto scan = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, rows, raw(values), raw(out),
                                              int(out.size()));
  };
  time_queued(run, scan, [&] { return bench::to_vector(out) == problem.expected; });
}

BENCH(bench::SegmentedReduce, cuda, "CUB") {
  DeviceWords values(problem.values), out(problem.expected.size());
  thrust::device_vector<std::int64_t> offsets(problem.offsets);
  const auto reduce = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, raw(values), raw(out), int(out.size()),
                                           raw(offsets), raw(offsets) + 1);
  };
  time_queued(run, reduce, [&] { return bench::to_vector(out) == problem.expected; });
}

BENCH(bench::Histogram, cuda, "CUB") {
  thrust::device_vector<float> x(problem.x);
  DeviceWords counts(problem.bins);
  const auto count = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, raw(x), raw(counts),
                                               problem.bins + 1, 0.0f, 1.0f, int(x.size()));
  };
  time_queued(run, count, [&] { return bench::to_vector(counts) == problem.expected; });
}
