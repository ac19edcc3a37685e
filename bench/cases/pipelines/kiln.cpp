// The pipelines in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace {

namespace views = kiln::views;
using bench::Sales;
using bench::Stream;
using kiln::Buffer;

template <class Assign>
void time_stream(const Stream& problem, bench::Run& run, const Assign& assign) {
  const Buffer<double> a(problem.a), b(problem.b);
  Buffer<double> out(problem.size);
  run.time(
      [&] {
        assign(out, a, b);
        out.executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

}  // namespace

BENCH(bench::StreamCopy, kiln, "Kiln") {
  time_stream(problem, run, [](auto& out, auto& a, auto&) { out = a; });
}

BENCH(bench::StreamMul, kiln, "Kiln") {
  time_stream(problem, run, [](auto& out, auto& a, auto&) { out = Stream::scalar * a; });
}

BENCH(bench::StreamAdd, kiln, "Kiln") {
  time_stream(problem, run, [](auto& out, auto& a, auto& b) { out = a + b; });
}

BENCH(bench::StreamTriad, kiln, "Kiln") {
  time_stream(problem, run, [](auto& out, auto& a, auto& b) { out = a + Stream::scalar * b; });
}

BENCH(bench::StreamDot, kiln, "Kiln") {
  const Buffer<double> a(problem.a), b(problem.b);
  double dot = 0;
  run.time([&] { dot = kiln::sum(a * b); }, [&] { return problem.check(dot); });
}

BENCH(bench::FilterSum, kiln, "Kiln") {
  const Buffer<float> price(problem.price), discount(problem.discount);
  const Buffer<int> day(problem.day);
  float total = 0;
  run.time(
      [&] {
        total = kiln::sum(views::zip(day, price * (1 - discount)) |
                          views::filter([](auto d, auto) { return d < Sales::last_day; }) |
                          views::transform([](auto, auto paid) { return paid; }));
      },
      [&] { return problem.check(total); });
}

BENCH(bench::FilterGroupSum, kiln, "Kiln") {
  using Totals = kiln::Vec<float, Sales::regions>;
  const Buffer<float> price(problem.price), discount(problem.discount);
  const Buffer<int> day(problem.day), region(problem.region);
  const auto by_region = [](auto, auto where, auto paid) {
    kiln::Value<Totals> row;
    for (int r = 0; r < Sales::regions; ++r) row[r] = kiln::select(where == r, paid, 0.0f);
    return row;
  };
  Totals totals{};
  run.time(
      [&] {
        totals = kiln::sum(views::zip(day, region, price * (1 - discount)) |
                           views::filter([](auto d, auto, auto) { return d < Sales::last_day; }) |
                           views::transform(by_region));
      },
      [&] { return problem.check(&totals[0]); });
}

BENCH(bench::Moments, kiln, "Kiln") {
  using Sums = kiln::Vec<double, 2>;
  const Buffer<float> x(problem.x);
  const auto powers = [](auto v) { return kiln::make<Sums>(v, v * v); };
  Sums sums{};
  run.time([&] { sums = kiln::sum(kiln::cast<double>(x) | views::transform(powers)); },
           [&] { return problem.check_sums(sums.x, sums.y); });
}

BENCH(bench::Find, kiln, "Kiln") {
  const Buffer<float> x(problem.x);
  std::size_t found = 0;
  run.time([&] { found = kiln::find_if(x, [](auto v) { return v > bench::Find::limit; }); },
           [&] { return found == problem.hit; });
}

BENCH(bench::MinElement, kiln, "Kiln") {
  const Buffer<float> x(problem.x);
  std::size_t found = 0;
  run.time([&] { found = kiln::min_element(x); }, [&] { return found == problem.least; });
}
