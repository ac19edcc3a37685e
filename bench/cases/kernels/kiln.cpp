// The kernels of the examples as lambdas, and in OpenCL C through a module.
#include <cstring>

#include "examples/02_nbody.hpp"
#include "examples/03_matrix_product.hpp"
#include "examples/04_black_scholes.hpp"
#include "problems.hpp"

namespace {

using Floats = kiln::Buffer<float>;
using Math = kiln::Executor::Math;

// OpenCL C fuses multiplications and additions unless it is told not to, and Kiln only if it is.
kiln::Executor rounding(Math math) {
  kiln::Executor executor(kiln::default_device());
  executor.set_math(math);
  return executor;
}

kiln::Kernel by_hand(const char* name) {
  return kiln::Module::from_embedded("by_hand.cl").kernel(name);
}

template <class Solve>
void time_nbody(const bench::NBody& problem, bench::Run& run, Math math, const Solve& solve) {
  const kiln::Executor e = rounding(math);
  std::vector<Body> cloud(problem.count);
  std::memcpy(cloud.data(), problem.bodies.data(), cloud.size() * sizeof(Body));
  const kiln::Buffer<Body> bodies(e, cloud);
  kiln::Buffer<Vec3> pulls(e, cloud.size());
  run.time(
      [&] {
        solve(bodies, pulls);
        e.finish();
      },
      [&] { return problem.check(&pulls.to_vector()[0].x); });
}

template <class Solve>
void time_product(const bench::MatrixProduct& problem, bench::Run& run, const Solve& solve) {
  const Floats a(problem.a), b(problem.b);
  Floats c(a.size());
  const auto n = static_cast<int>(problem.side);
  run.time(
      [&] {
        solve(a, b, c, n, n, n);
        c.executor().finish();
      },
      [&] { return problem.check(c.to_vector()); });
}

template <class Solve>
void time_prices(const bench::BlackScholes& problem, bench::Run& run, Math math,
                 const Solve& solve) {
  const kiln::Executor e = rounding(math);
  const Floats spot(e, problem.spot), strike(e, problem.strike), years(e, problem.years);
  Floats prices(e, problem.size);
  run.time(
      [&] {
        solve(spot, strike, years, prices, problem.rate, problem.volatility);
        e.finish();
      },
      [&] { return problem.check(prices.to_vector()); });
}

void price(const Floats& spot, const Floats& strike, const Floats& years, Floats& prices,
           float rate, float volatility) {
  kiln::transform(kiln::views::zip(spot, strike, years), prices,
                  [=](auto s, auto k, auto t) { return call_price(s, k, t, rate, volatility); });
}

}  // namespace

BENCH(bench::NBody, kiln, "Kiln") { time_nbody(problem, run, Math::contract, accelerate); }
BENCH(bench::NBody, opencl, "Kiln, exact math") {
  time_nbody(problem, run, Math::exact, accelerate);
}
BENCH(bench::NBody, opencl, "OpenCL C") {
  time_nbody(problem, run, Math::exact, [kernel = by_hand("accelerate")](auto& in, auto& out) {
    kernel(kiln::Grid{in.size()}.with_group(bodies_per_tile), in, out, softening);
  });
}

BENCH(bench::MatrixProduct, kiln, "Kiln") { time_product(problem, run, multiply); }
BENCH(bench::MatrixProduct, opencl, "OpenCL C") {
  const std::size_t side = (problem.side + tile_side - 1) / tile_side * tile_side;
  time_product(problem, run, [&, kernel = by_hand("multiply")](auto&... arguments) {
    kernel(kiln::Grid{side, side}.with_group({tile_side, tile_side}), arguments...);
  });
}

BENCH(bench::BlackScholes, kiln, "Kiln") { time_prices(problem, run, Math::contract, price); }
BENCH(bench::BlackScholes, opencl, "Kiln, exact math") {
  time_prices(problem, run, Math::exact, price);
}
BENCH(bench::BlackScholes, opencl, "OpenCL C") {
  time_prices(problem, run, Math::exact, [&, kernel = by_hand("price")](auto&... arguments) {
    kernel(kiln::Grid{problem.size}, arguments...);
  });
}
