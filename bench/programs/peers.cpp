// The programs that are timed beside PyTorch.
#include "bench/programs/programs.hpp"

namespace bench {

namespace views = kiln::views;
using kiln::Axis;

void softmax(std::size_t n, std::size_t width, const Measure& measure) {
  const std::size_t rows = std::max<std::size_t>(n / width, 1);
  const Floats x = pattern(rows * width, 1);
  Floats y(x.size());
  const auto program = [&] {
    const auto scores = x | views::reshape(rows, width);
    const auto column = views::reshape(rows, 1);
    const auto weights = kiln::exp(scores - (kiln::max_value(scores, Axis{1}) | column));
    y = weights / (kiln::sum(weights, Axis{1}) | column);
  };
  measure(program, [&] { return product_sum(x, y); });
}

namespace {

void layer_norm(std::size_t n, const Measure& measure) {
  const std::size_t width = 1024, rows = n / width;
  const Floats x = pattern(n, 1), gain = pattern(width, 2);
  Floats y(n);
  const auto mean = [&](const auto& matrix) {
    return (kiln::sum(matrix, Axis{1}) | views::reshape(rows, 1)) / static_cast<float>(width);
  };
  const auto program = [&] {
    const auto matrix = x | views::reshape(rows, width);
    const auto centred = matrix - mean(matrix);
    y = centred * kiln::rsqrt(mean(centred * centred) + 1e-5f) * gain;
  };
  measure(program, [&] { return product_sum(x, y); });
}

void adam(std::size_t n, const Measure& measure) {
  const Floats slope = pattern(n, 2);
  Floats weights = pattern(n, 1), mean(n, 0.0f), square(n, 0.0f);
  const auto program = [&] {
    mean = 0.9f * mean + 0.1f * slope;
    square = 0.999f * square + 0.001f * slope * slope;
    weights -= 0.001f * mean / (kiln::sqrt(square) + 1e-8f);
  };
  measure(program, [&] { return product_sum(weights, slope); });
}

void statistics(std::size_t n, const Measure& measure) {
  const Floats x = pattern(4 * n, 1);
  double all = 0;
  const auto program = [&] {
    const auto total = kiln::async::sum(x);
    const auto squares = kiln::async::sum(x * x);
    const auto least = kiln::async::min_value(x);
    const auto greatest = kiln::async::max_value(x);
    all = total.get() + squares.get() + least.get() + greatest.get();
  };
  measure(program, [&] { return all; });
}

auto laplacian(std::size_t side, float centre, float around) {
  return views::reshape(side, side) | views::stencil(kiln::edge::constant(0), [=](auto at) {
           return centre * at(0, 0) + around * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
         });
}

void heat(std::size_t side, int steps, const Measure& measure) {
  Floats u = pattern(side * side, 1), next(u.size());
  const auto program = [&] {
    for (int k = 0; k < steps; ++k) {
      next = u | laplacian(side, 0.2f, 0.2f);
      swap(u, next);
    }
  };
  measure(program, [&] { return product_sum(u, u); });
}

void conjugate_gradient(std::size_t side, int steps, const Measure& measure) {
  const Floats b = pattern(side * side, 1);
  Floats x(b.size()), r(b.size()), p(b.size()), q(b.size());
  const auto program = [&] {
    x = 0;
    r = b;
    p = b;
    auto rr = kiln::async::sum(r * r);
    for (int k = 0; k < steps; ++k) {
      q = p | laplacian(side, 4.5f, -1);
      const auto alpha = rr / (kiln::async::sum(p * q) + 1e-30f);
      x += alpha * p;
      r -= alpha * q;
      const auto next = kiln::async::sum(r * r);
      p = r + next / (rr + 1e-30f) * p;
      rr = next;
    }
  };
  measure(program, [&] { return product_sum(x, b); });
}

}  // namespace

std::vector<Program> peer_programs() {
  using std::size_t;
  return {
      {"softmax_64", [](size_t n, auto& measure) { softmax(n, 64, measure); }},
      {"softmax_1024", [](size_t n, auto& measure) { softmax(n, 1024, measure); }},
      {"softmax_16384", [](size_t n, auto& measure) { softmax(n, 16384, measure); }},
      {"layer_norm", layer_norm},
      {"adam", adam},
      {"statistics", statistics},
      {"heat_small", [](size_t, auto& measure) { heat(256, 1000, measure); }},
      {"heat_large", [](size_t n, auto& measure) { heat(side_for(n), 20, measure); }},
      {"cg_small", [](size_t, auto& measure) { conjugate_gradient(256, 200, measure); }},
      {"cg_large", [](size_t n, auto& measure) { conjugate_gradient(side_for(n), 20, measure); }}};
}

}  // namespace bench
