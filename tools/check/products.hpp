// The check of matrix products.
#pragma once

#include "tools/check/support.hpp"

namespace kiln::check {

// Whole numbers this small add up exactly in any order.
inline void multiply_matrices(const Executor& e, std::size_t n) {
  const Sides sides(n);
  const std::size_t depth = std::min<std::size_t>(n, 37);
  const auto small = [](Word bits, Word) { return static_cast<float>(bits >> 28); };
  const auto a = drawn(sides.rows * depth, small);
  const auto b = drawn(depth * sides.columns, small);
  std::vector<float> expected(sides.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (std::size_t k = 0; k < depth; ++k) {
      expected[i] += a[i / sides.columns * depth + k] * b[k * sides.columns + i % sides.columns];
    }
  }
  const Buffer<float> left(e, a);
  const Buffer<float> right(e, b);
  Buffer<float> product(e, sides.size());
  kiln::copy(matmul(left | views::reshape(sides.rows, depth),
                    right | views::reshape(depth, sides.columns)),
             product | views::reshape(sides.rows, sides.columns));
  require_start(product, expected);
}

}  // namespace kiln::check
