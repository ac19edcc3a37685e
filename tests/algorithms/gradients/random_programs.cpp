// Gradients of random programs on three matrices, against forward mode and differences on the host.
#include "tests/algorithms/gradients/support.hpp"
#include "tests/dsl/random_choices.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

constexpr int side = 9, cells = side * side;

// A value, and its slope along one direction.
struct Dual {
  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.value * b.slope + a.slope * b.value};
  }
  friend Dual operator*(double a, Dual b) { return {a * b.value, a * b.slope}; }
  friend Dual sine(Dual a) { return {std::sin(a.value), std::cos(a.value) * a.slope}; }

  double value = 0, slope = 0;
};
using Duals = std::vector<Dual>;

int gathered(int i) { return i * i % cells; }

// Each writes `out` from `a` and `b`, any of which may be one buffer.
struct Statement {
  void (*on_device)(Doubles& out, const Doubles& a, const Doubles& b);
  Dual (*element)(const Duals& out, const Duals& a, const Duals& b, int row, int column);
};

const auto square = views::reshape(side, side);

const Statement statements[] = {
    {[](Doubles& out, const Doubles& a, const Doubles& b) {
       transform(a, b, out, [](auto x, auto y) { return x > 0.05 ? x * y : kiln::sin(x + y); });
     },
     [](const Duals&, const Duals& a, const Duals& b, int r, int c) {
       const Dual x = a[r * side + c], y = b[r * side + c];
       return x.value > 0.05 ? x * y : sine(x + y);
     }},
    {[](Doubles& out, const Doubles& a, const Doubles&) {
       out = a | square | views::stencil(edge::clamp, [](auto at) {
               return 0.5 * at(-1, 2) + at(0, 0) * at(1, 0);
             });
     },
     [](const Duals&, const Duals& a, const Duals&, int r, int c) {
       const auto at = [&](int y, int x) {
         return a[std::clamp(r + y, 0, side - 1) * side + std::clamp(c + x, 0, side - 1)];
       };
       return 0.5 * at(-1, 2) + at(0, 0) * at(1, 0);
     }},
    {[](Doubles& out, const Doubles& a, const Doubles& b) {
       out = (a | square) * (max_value(b | square, Axis{1}) | views::reshape(side, 1));
     },
     [](const Duals&, const Duals& a, const Duals& b, int r, int c) {
       return a[r * side + c] *
              std::ranges::max(std::span(b).subspan(r * side, side), {}, &Dual::value);
     }},
    {[](Doubles& out, const Doubles& a, const Doubles& b) {
       out.slice(3, 40) = 0.5 * a.slice(11, 40) + b.slice(0, 40);
     },
     [](const Duals& out, const Duals& a, const Duals& b, int r, int c) {
       const int i = r * side + c;
       return i >= 3 && i < 43 ? 0.5 * a[i + 8] + b[i - 3] : out[i];
     }},
    {[](Doubles& out, const Doubles& a, const Doubles& b) {
       out = 0.3 * matmul(a | square, b | square | views::transpose);
     },
     [](const Duals&, const Duals& a, const Duals& b, int r, int c) {
       Dual sum;
       for (int k = 0; k < side; ++k) sum = sum + a[r * side + k] * b[c * side + k];
       return 0.3 * sum;
     }},
    {[](Doubles& out, const Doubles& a, const Doubles&) {
       transform(views::iota(0, cells), out, [&](auto i) { return a[i * i % cells]; });
     },
     [](const Duals&, const Duals& a, const Duals&, int r, int c) {
       return a[gathered(r * side + c)];
     }},
    {[](Doubles& out, const Doubles& a, const Doubles&) { inclusive_scan(0.1 * a, out); },
     [](const Duals&, const Duals& a, const Duals&, int r, int c) {
       Dual sum;
       for (int k = 0; k <= r * side + c; ++k) sum = sum + 0.1 * a[k];
       return sum;
     }},
    {[](Doubles& out, const Doubles& a, const Doubles& b) { out = a * (0.05 * async::sum(b)); },
     [](const Duals&, const Duals& a, const Duals& b, int r, int c) {
       return a[r * side + c] * (0.05 * std::accumulate(b.begin(), b.end(), Dual()));
     }},
    {[](Doubles& out, const Doubles& a, const Doubles& b) {
       out = (a | square | views::transpose) + 0.2 * sum(b | square, Axis{0});
     },
     [](const Duals&, const Duals& a, const Duals& b, int r, int c) {
       Dual sum;
       for (int k = 0; k < side; ++k) sum = sum + b[k * side + c];
       return a[c * side + r] + 0.2 * sum;
     }},
};

struct Call {
  int statement, out, a, b;
};

// The sum of squares of all three matrices at the end, which it leaves in `state`.
Dual run_on_host(const std::vector<Call>& program, std::array<Duals, 3>& state) {
  for (const auto& [statement, out, a, b] : program) {
    Duals next(cells);
    for (int i = 0; i < cells; ++i)
      next[i] = statements[statement].element(state[out], state[a], state[b], i / side, i % side);
    state[out] = next;
  }
  Dual loss;
  for (const Duals& matrix : state)
    loss = std::inner_product(matrix.begin(), matrix.end(), matrix.begin(), loss);
  return loss;
}

// The first two matrices are listed, and the third starts as a constant.
void check_program(const Executor& executor, int seed, int length) {
  INFO("seed " << seed);
  Choices choices(seed);
  std::vector<Call> program(length);
  for (Call& call : program)
    call = {choices.below(std::size(statements)), choices.below(3), choices.below(3),
            choices.below(3)};
  const auto start = [&](int m) { return random_vector<double>(cells, 3 * seed + m); };
  std::array<Doubles, 3> m = {Doubles(executor, start(0)), Doubles(executor, start(1)),
                              Doubles(executor, start(2))};
  const auto [loss, by_first, by_second] = value_and_grad(
      [&] {
        for (const auto& [statement, out, a, b] : program)
          statements[statement].on_device(m[out], m[a], m[b]);
        return async::sum(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]);
      },
      m[0], m[1]);

  std::array<Duals, 3> state;
  const auto moved = [&](int matrix, int element, double by) {
    for (int k = 0; k < 3; ++k) {
      state[k].clear();
      for (const double value : start(k)) state[k].push_back({value, 0});
    }
    state[matrix][element] = {state[matrix][element].value + by, 1};
    return run_on_host(program, state);
  };
  const std::array slopes = {by_first.to_vector(), by_second.to_vector()};
  for (int k = 0; k < 2 * cells; ++k) {
    INFO("element " << k);
    CHECK(slopes[k / cells][k % cells] ==
          Approx(moved(k / cells, k % cells, 0).slope).epsilon(1e-9).margin(1e-10));
  }
  const int element = choices.below(cells);
  const double difference = (moved(0, element, 1e-6).value - moved(0, element, -1e-6).value) / 2e-6;
  const double value = moved(0, 0, 0).value;
  CHECK(slopes[0][element] == Approx(difference).epsilon(1e-5).margin(1e-7 * value));
  CHECK(loss.get() == Approx(value).epsilon(1e-10));
  for (int k = 0; k < 3; ++k) {
    const std::vector<double> left = m[k].to_vector();
    for (int i = 0; i < cells; ++i)
      CHECK(left[i] == Approx(state[k][i].value).epsilon(1e-10).margin(1e-12));
  }
}

}  // namespace

TEST_CASE("random programs agree with forward mode and differences, and leave their buffers right",
          "[races]") {
  if (!has_doubles()) return;
  check_program(executor(Form::native), 1, 8);
  check_program(executor(Form::gpu_group_64), 2, 4);
}

TEST_CASE("so do many more programs, in every form", "[.sweep]") {
  if (!has_doubles()) return;
  for (int seed = 100; seed < 125; ++seed) check_program(executor(Form::native), seed, 6);
  int seed = 200;
  for_each_form([&](const Executor& forced) {
    for (int left = 3; left > 0; --left) check_program(forced, seed++, 6);
  });
}
