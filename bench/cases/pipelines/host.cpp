// The pipelines with the standard library's parallel algorithms, each fused by hand.
#include <algorithm>
#include <execution>
#include <numeric>

#include "problems.hpp"

namespace {

using bench::Sales;
using bench::Stream;
using std::execution::par_unseq;

template <class F>
void time_stream(const Stream& problem, bench::Run& run, F f) {
  std::vector<double> out(problem.size);
  run.time(
      [&] {
        std::transform(par_unseq, problem.a.begin(), problem.a.end(), problem.b.begin(),
                       out.begin(), f);
      },
      [&] { return problem.check(out); });
}

// Sums `f(row)`. The standard has no zip before C++23, so the row comes from an element's address.
template <class T, class F>
T sum_rows(const Sales& sales, F f) {
  const int* days = sales.day.data();
  return std::transform_reduce(par_unseq, days, days + sales.size, T{}, std::plus<>{},
                               [=](const int& day) { return f(&day - days); });
}

auto paid_in_time(const Sales& sales) {
  return [day = sales.day.data(), price = sales.price.data(),
          discount = sales.discount.data()](std::ptrdiff_t i) {
    return static_cast<float>(day[i] < Sales::last_day) * price[i] * (1 - discount[i]);
  };
}

template <class T, int N>
struct Sums {
  friend Sums operator+(Sums a, const Sums& b) {
    for (int k = 0; k < N; ++k) a.of[k] += b.of[k];
    return a;
  }

  T of[N];
};

}  // namespace

BENCH(bench::StreamCopy, host, "par_unseq") {
  time_stream(problem, run, [](double a, double) { return a; });
}

BENCH(bench::StreamMul, host, "par_unseq") {
  time_stream(problem, run, [](double a, double) { return Stream::scalar * a; });
}

BENCH(bench::StreamAdd, host, "par_unseq") { time_stream(problem, run, std::plus<>{}); }

BENCH(bench::StreamTriad, host, "par_unseq") {
  time_stream(problem, run, [](double a, double b) { return a + Stream::scalar * b; });
}

BENCH(bench::StreamDot, host, "par_unseq") {
  const auto &a = problem.a, &b = problem.b;
  double dot = 0;
  run.time([&] { dot = std::transform_reduce(par_unseq, a.begin(), a.end(), b.begin(), 0.0); },
           [&] { return problem.check(dot); });
}

BENCH(bench::FilterSum, host, "par_unseq") {
  float total = 0;
  run.time([&] { total = sum_rows<float>(problem, paid_in_time(problem)); },
           [&] { return problem.check(total); });
}

BENCH(bench::FilterGroupSum, host, "par_unseq") {
  using Totals = Sums<float, Sales::regions>;
  const auto by_region = [paid = paid_in_time(problem),
                          region = problem.region.data()](std::ptrdiff_t i) {
    Totals row;
    for (int r = 0; r < Sales::regions; ++r)
      row.of[r] = static_cast<float>(region[i] == r) * paid(i);
    return row;
  };
  Totals totals{};
  run.time([&] { totals = sum_rows<Totals>(problem, by_region); },
           [&] { return problem.check(totals.of); });
}

BENCH(bench::Moments, host, "par_unseq") {
  using Powers = Sums<double, 2>;
  Powers sums{};
  run.time(
      [&] {
        sums = std::transform_reduce(par_unseq, problem.x.begin(), problem.x.end(), Powers{},
                                     std::plus<>{}, [](double v) {
                                       return Powers{{v, v * v}};
                                     });
      },
      [&] { return problem.check_sums(sums.of[0], sums.of[1]); });
}

BENCH(bench::Find, host, "par_unseq") {
  const auto& x = problem.x;
  const auto above = [](float v) { return v > bench::Find::limit; };
  std::size_t found = 0;
  run.time([&] { found = std::find_if(par_unseq, x.begin(), x.end(), above) - x.begin(); },
           [&] { return found == problem.hit; });
}

BENCH(bench::MinElement, host, "par_unseq") {
  const auto& x = problem.x;
  std::size_t found = 0;
  run.time([&] { found = std::min_element(par_unseq, x.begin(), x.end()) - x.begin(); },
           [&] { return found == problem.least; });
}
