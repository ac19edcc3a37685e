// Programs of other shapes, which `fuse` must at least not slow down.
#include <cmath>

#include "bench/programs/programs.hpp"

namespace bench {
namespace {

namespace views = kiln::views;

void one_statement(std::size_t n, const Measure& measure) {
  const Floats x = pattern(n, 1);
  Floats y(n, 0.0f);
  measure([&] { y += 0.5f * x; }, [&] { return product_sum(x, y); });
}

void unrelated(std::size_t n, const Measure& measure) {
  Floats a = pattern(n, 1), b = pattern(n, 2), c = pattern(n / 2, 3);
  const auto program = [&] {
    a += 1;
    c *= 0.5f;
    b -= 1;
  };
  measure(program, [&] { return product_sum(a, b) + product_sum(c, c); });
}

void temporaries(std::size_t n, const Measure& measure) {
  const Floats x = pattern(n, 1);
  Floats y(n);
  const auto program = [&] {
    const Floats cubic = x + 0.044715f * x * x * x;
    const Floats gate = kiln::tanh(0.797885f * cubic);
    y = 0.5f * x * (1 + gate);
  };
  measure(program, [&] { return product_sum(x, y); });
}

void wave(std::size_t n, const Measure& measure) {
  const std::size_t side = side_for(n);
  Floats u = pattern(side * side, 1), speed(u.size(), 0.0f);
  const auto pull = views::reshape(side, side) | views::stencil(kiln::edge::clamp, [](auto at) {
                      return at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0);
                    });
  const auto program = [&] {
    for (int k = 0; k < 5; ++k) {
      const Floats force = u | pull;
      speed += 0.1f * force;
      u += 0.1f * speed;
    }
  };
  measure(program, [&] { return product_sum(u, u); });
}

// No two steps have the same arguments.
void driven_heat(std::size_t side, int steps, const Measure& measure) {
  Floats u = pattern(side * side, 1), next(u.size());
  const auto program = [&] {
    for (int k = 0; k < steps; ++k) {
      const float source = 0.001f * std::sin(0.01f * static_cast<float>(k));
      next = u | views::reshape(side, side) | views::stencil(kiln::edge::clamp, [=](auto at) {
               return source + 0.25f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
             });
      swap(u, next);
    }
  };
  measure(program, [&] { return product_sum(u, u); });
}

// Each step waits for its change, as a solver that tests for convergence does.
void jacobi(std::size_t side, int steps, const Measure& measure) {
  Floats u = pattern(side * side, 1), next(u.size());
  const auto average =
      views::reshape(side, side) | views::stencil(kiln::edge::constant(0), [](auto at) {
        return 0.25f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
      });
  float change = 0;
  const auto program = [&] {
    for (int k = 0; k < steps; ++k) {
      next = u | average;
      change = kiln::max_value(kiln::abs(next - u));
      swap(u, next);
    }
  };
  measure(program, [&] { return change; });
}

void sparse_power(std::size_t n, const Measure& measure) {
  const int rows = static_cast<int>(n / 8);
  kiln::Buffer<int> starts(rows + 1), columns(n);
  kiln::tabulate(starts, [](auto i) { return kiln::cast<int>(7 * i + i % 3); });
  kiln::tabulate(columns, [=](auto k) { return kiln::cast<int>((k / 7 + k % 7 * 100) % rows); });
  const Floats values = pattern(n, 1);
  Floats x = pattern(rows, 2), y(rows);
  const auto program = [&] {
    for (int step = 0; step < 5; ++step) {
      kiln::tabulate(y, [&](auto i) {
        kiln::Var<float> total = 0.0f;
        kiln::loop(starts[i], starts[i + 1], [&](auto k) { total += values[k] * x[columns[k]]; });
        return total;
      });
      x = y / kiln::sqrt(kiln::async::sum(y * y));
    }
  };
  measure(program, [&] { return kiln::sum(x); });
}

void small_updates(std::size_t n, const Measure& measure) {
  Floats x = pattern(n, 1), y(n, 0.0f);
  const auto program = [&] {
    for (int k = 0; k < 100; ++k) {
      y = 0.5f * y + kiln::sin(x);
      x -= 0.01f * kiln::async::sum(y) / static_cast<float>(n);
    }
  };
  measure(program, [&] { return product_sum(x, y); });
}

}  // namespace

std::vector<Program> further_programs() {
  using std::size_t;
  return {{"softmax_5", [](size_t n, auto& measure) { softmax(n, 5, measure); }},
          {"softmax_1001", [](size_t n, auto& measure) { softmax(n, 1001, measure); }},
          {"softmax_131072", [](size_t n, auto& measure) { softmax(n, 131072, measure); }},
          {"one_statement", one_statement},
          {"unrelated", unrelated},
          {"temporaries", temporaries},
          {"wave", wave},
          {"driven_heat", [](size_t, auto& measure) { driven_heat(256, 1000, measure); }},
          {"jacobi_small", [](size_t, auto& measure) { jacobi(256, 100, measure); }},
          {"jacobi_large", [](size_t n, auto& measure) { jacobi(side_for(n), 5, measure); }},
          {"sparse_power", sparse_power},
          {"updates_1000", [](size_t, auto& measure) { small_updates(1000, measure); }},
          {"updates_50000", [](size_t, auto& measure) { small_updates(50'000, measure); }},
          {"updates_500000", [](size_t, auto& measure) { small_updates(500'000, measure); }}};
}

}  // namespace bench
