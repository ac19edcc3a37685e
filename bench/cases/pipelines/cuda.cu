// The pipelines in Thrust: step by step, as usually written, and fused by hand with its iterators.
// All temporaries come from a pool, so no timed run asks the driver for memory.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include <map>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

using bench::Sales;
using bench::Stream;
using thrust::device_vector;

// Thrust asks for the same few sizes on every run.
class Pool {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    for (auto [block, end] = blocks_.equal_range(bytes); block != end; ++block) {
      if (!std::exchange(block->second.lent, true)) return bench::raw(block->second.memory);
    }
    Block& block = blocks_.emplace(bytes, Block{device_vector<char>(bytes + 1), true})->second;
    return bench::raw(block.memory);
  }

  void deallocate(char* memory, std::size_t) {
    for (auto& [bytes, block] : blocks_) block.lent &= bench::raw(block.memory) != memory;
  }

  auto policy() { return thrust::cuda::par(*this); }

 private:
  struct Block {
    device_vector<char> memory;
    bool lent;
  };
  std::multimap<std::ptrdiff_t, Block> blocks_;
};

template <class Kernel>
void time_stream(const Stream& problem, bench::Run& run, Kernel kernel) {
  device_vector<double> a(problem.a), b(problem.b), out(problem.size);
  run.time(
      [&] {
        kernel(out, a, b);
        bench::wait_for_cuda();
      },
      [&] { return problem.check(bench::to_vector(out)); });
}

struct Scale {
  __device__ double operator()(double a) const { return Stream::scalar * a; }
};

struct Triad {
  __device__ double operator()(double a, double b) const { return a + Stream::scalar * b; }
};

struct Paid {
  __host__ __device__ float operator()(float price, float discount) const {
    return price * (1 - discount);
  }
};

struct InTime {
  __host__ __device__ bool operator()(int day) const { return day < Sales::last_day; }
};

struct PaidInTime {
  __host__ __device__ float operator()(thrust::tuple<int, float, float> row) const {
    const auto [day, price, discount] = row;
    return InTime{}(day) ? Paid{}(price, discount) : 0;
  }
};

struct Totals {
  __host__ __device__ friend Totals operator+(Totals a, const Totals& b) {
    for (int r = 0; r < Sales::regions; ++r) a.of[r] += b.of[r];
    return a;
  }

  float of[Sales::regions];
};

struct ByRegion {
  __host__ __device__ Totals operator()(thrust::tuple<int, int, float, float> row) const {
    const auto [day, region, price, discount] = row;
    const float paid = PaidInTime{}({day, price, discount});
    Totals totals;
    for (int r = 0; r < Sales::regions; ++r) totals.of[r] = region == r ? paid : 0;
    return totals;
  }
};

struct Columns {
  explicit Columns(const Sales& sales)
      : price(sales.price), discount(sales.discount), day(sales.day), region(sales.region) {}

  device_vector<float> price, discount;
  device_vector<int> day, region;
};

struct SquaredDistance {
  __host__ __device__ double operator()(float v) const { return (v - mean) * (v - mean); }
  double mean;
};

struct Sums {
  __host__ __device__ friend Sums operator+(Sums a, Sums b) {
    return {a.values + b.values, a.squares + b.squares};
  }

  double values, squares;
};

struct Powers {
  __host__ __device__ Sums operator()(double v) const { return {v, v * v}; }
};

struct AboveLimit {
  __host__ __device__ bool operator()(float v) const { return v > bench::Find::limit; }
};

constexpr cuda::std::plus<> plus;

}  // namespace

BENCH(bench::StreamCopy, cuda, "Thrust") {
  time_stream(problem, run,
              [](auto& out, auto& a, auto&) { thrust::copy(a.begin(), a.end(), out.begin()); });
}

BENCH(bench::StreamMul, cuda, "Thrust") {
  time_stream(problem, run, [](auto& out, auto& a, auto&) {
    thrust::transform(a.begin(), a.end(), out.begin(), Scale{});
  });
}

BENCH(bench::StreamAdd, cuda, "Thrust") {
  time_stream(problem, run, [](auto& out, auto& a, auto& b) {
    thrust::transform(a.begin(), a.end(), b.begin(), out.begin(), plus);
  });
}

BENCH(bench::StreamTriad, cuda, "Thrust") {
  time_stream(problem, run, [](auto& out, auto& a, auto& b) {
    thrust::transform(a.begin(), a.end(), b.begin(), out.begin(), Triad{});
  });
}

BENCH(bench::StreamDot, cuda, "Thrust") {
  device_vector<double> a(problem.a), b(problem.b);
  Pool pool;
  double dot = 0;
  run.time([&] { dot = thrust::inner_product(pool.policy(), a.begin(), a.end(), b.begin(), 0.0); },
           [&] { return problem.check(dot); });
}

BENCH(bench::FilterSum, cuda, "Thrust, in steps") {
  Columns c(problem);
  device_vector<float> paid(problem.size), kept(problem.size);
  Pool pool;
  float total = 0;
  run.time(
      [&] {
        thrust::transform(c.price.begin(), c.price.end(), c.discount.begin(), paid.begin(), Paid{});
        const auto end = thrust::copy_if(pool.policy(), paid.begin(), paid.end(), c.day.begin(),
                                         kept.begin(), InTime{});
        total = thrust::reduce(pool.policy(), kept.begin(), end);
      },
      [&] { return problem.check(total); });
}

BENCH(bench::FilterSum, cuda, "Thrust, fused") {
  Columns c(problem);
  const auto rows = thrust::make_zip_iterator(c.day.begin(), c.price.begin(), c.discount.begin());
  Pool pool;
  float total = 0;
  run.time(
      [&] {
        total = thrust::transform_reduce(pool.policy(), rows, rows + problem.size, PaidInTime{},
                                         0.0f, plus);
      },
      [&] { return problem.check(total); });
}

BENCH(bench::FilterGroupSum, cuda, "Thrust, in steps") {
  Columns c(problem);
  device_vector<float> paid(problem.size), kept(problem.size), totals(Sales::regions);
  device_vector<int> keys(problem.size), names(Sales::regions);
  const auto from = thrust::make_zip_iterator(c.region.begin(), paid.begin());
  const auto to = thrust::make_zip_iterator(keys.begin(), kept.begin());
  Pool pool;
  std::vector<float> result;
  run.time(
      [&] {
        thrust::transform(c.price.begin(), c.price.end(), c.discount.begin(), paid.begin(), Paid{});
        const auto n =
            thrust::copy_if(pool.policy(), from, from + problem.size, c.day.begin(), to, InTime{}) -
            to;
        thrust::sort_by_key(pool.policy(), keys.begin(), keys.begin() + n, kept.begin());
        thrust::reduce_by_key(pool.policy(), keys.begin(), keys.begin() + n, kept.begin(),
                              names.begin(), totals.begin());
        result = bench::to_vector(totals);
      },
      [&] { return problem.check(result.data()); });
}

BENCH(bench::FilterGroupSum, cuda, "Thrust, fused") {
  Columns c(problem);
  const auto rows = thrust::make_zip_iterator(c.day.begin(), c.region.begin(), c.price.begin(),
                                              c.discount.begin());
  Pool pool;
  Totals totals{};
  run.time(
      [&] {
        totals = thrust::transform_reduce(pool.policy(), rows, rows + problem.size, ByRegion{},
                                          Totals{}, plus);
      },
      [&] { return problem.check(totals.of); });
}

BENCH(bench::Moments, cuda, "Thrust, in steps") {
  device_vector<float> x(problem.x);
  Pool pool;
  double mean = 0, variance = 0;
  run.time(
      [&] {
        mean = thrust::reduce(pool.policy(), x.begin(), x.end(), 0.0) / problem.size;
        variance = thrust::transform_reduce(pool.policy(), x.begin(), x.end(),
                                            SquaredDistance{mean}, 0.0, plus) /
                   problem.size;
      },
      [&] { return problem.check(mean, variance); });
}

BENCH(bench::Moments, cuda, "Thrust, fused") {
  device_vector<float> x(problem.x);
  Pool pool;
  Sums sums{};
  run.time(
      [&] {
        sums = thrust::transform_reduce(pool.policy(), x.begin(), x.end(), Powers{}, Sums{}, plus);
      },
      [&] { return problem.check_sums(sums.values, sums.squares); });
}

BENCH(bench::Find, cuda, "Thrust") {
  device_vector<float> x(problem.x);
  Pool pool;
  std::size_t found = 0;
  run.time(
      [&] { found = thrust::find_if(pool.policy(), x.begin(), x.end(), AboveLimit{}) - x.begin(); },
      [&] { return found == problem.hit; });
}

BENCH(bench::MinElement, cuda, "Thrust") {
  device_vector<float> x(problem.x);
  Pool pool;
  std::size_t found = 0;
  run.time([&] { found = thrust::min_element(pool.policy(), x.begin(), x.end()) - x.begin(); },
           [&] { return found == problem.least; });
}
