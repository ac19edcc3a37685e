// The softmax of each row of a matrix: two reductions along an axis, and broadcasting, in one
// kernel.
#include <cmath>
#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

namespace views = kiln::views;

int main() {
  constexpr int rows = 300, columns = 1000;
  kiln::Buffer<float> scores(rows * columns);
  kiln::generate(scores, 7, [](auto& g) { return g.normal(500.0f, 3.0f); });

  // Without its row's greatest score taken off, exp(500) would overflow.
  const kiln::Buffer<float> softmax = kiln::fuse([&] {
    const auto matrix = scores | views::reshape(rows, columns);
    const auto column = views::reshape(rows, 1);
    const auto weights = kiln::exp(matrix - (kiln::max_value(matrix, kiln::Axis{1}) | column));
    return kiln::Buffer<float>(weights / (kiln::sum(weights, kiln::Axis{1}) | column));
  });

  const std::vector<float> in = scores.to_vector(), out = softmax.to_vector();
  int wrong = 0;
  for (int first = 0; first < rows * columns; first += columns) {
    double total = 0;
    for (int k = first; k < first + columns; ++k) total += std::exp(double{in[k]});
    for (int k = first; k < first + columns; ++k) {
      wrong += std::abs(out[k] * total / std::exp(double{in[k]}) - 1) < 1e-4 ? 0 : 1;
    }
  }
  std::printf("%d of %d values differ from the host's\n", wrong, rows * columns);
  return wrong == 0 ? 0 : 1;
}
