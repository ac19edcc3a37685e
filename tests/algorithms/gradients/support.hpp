// Checks the gradient of a program against differences of its values.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {

using Doubles = Buffer<double>;
using LossOfTwo = std::function<Scalar<double>(Doubles&, Doubles&)>;

/// A sum in which each element has a weight of its own, so that no misplaced gradient goes unseen.
/// All programs share its kernels.
inline Scalar<double> weigh(const Doubles& values) {
  const Doubles weights(values.executor(), random_vector<double>(values.size(), 99));
  // Waiting keeps these kernels apart from the program's, which would build each of them again.
  values.executor().finish();
  return async::inner_product(values, weights);
}

enum class Atomics { none, some };

/// `loss` gets new buffers of these sizes each time, and may overwrite them.
inline void check_gradient(const Executor& executor, std::size_t x_size, std::size_t y_size,
                           const LossOfTwo& loss, Atomics atomics = Atomics::none) {
  const std::vector<double> start = random_vector<double>(x_size + y_size, 5);
  std::vector<double> slopes;
  const auto value_at = [&](const std::vector<double>& at) {
    Doubles x(executor, std::span(at).first(x_size)), y(executor, std::span(at).last(y_size));
    const auto [value, by_x, by_y] = value_and_grad([&] { return loss(x, y); }, x, y);
    if (slopes.empty()) {
      slopes = by_x.to_vector();
      for (const double slope : by_y.to_vector()) slopes.push_back(slope);
    }
    return value.get();
  };
  const std::string source = source_of([&] { value_at(start); });
  CHECK((source.find("\nKILN_FLOAT_ATOMICS(global") != std::string::npos) ==
        (atomics == Atomics::some));
  CHECK(std::ranges::count(slopes, 0) < std::ssize(slopes));
  // Along a few random directions, each of which has a part in every element.
  for (std::uint64_t seed = 0; seed < sized(3, 1); ++seed) {
    const std::vector<double> direction = random_vector<double>(start.size(), 50 + seed);
    const double h = 1e-6;
    std::vector<double> ahead = start, behind = start;
    double expected = 0;
    for (std::size_t k = 0; k < start.size(); ++k) {
      ahead[k] += h * direction[k];
      behind[k] -= h * direction[k];
      expected += slopes[k] * direction[k];
    }
    CHECK(expected ==
          Approx((value_at(ahead) - value_at(behind)) / (2 * h)).epsilon(1e-6).margin(1e-7));
  }
}

}  // namespace kiln::test
