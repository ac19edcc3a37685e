// A tiled matrix product: a whole kernel in two dimensions. Checks it against a host loop.
#include "03_matrix_product.hpp"

#include <iostream>

int main() {
  const std::size_t rows = 70;
  const std::size_t inner = 45;
  const std::size_t columns = 33;
  // Small whole numbers, so that no sum is rounded.
  std::vector<float> a(rows * inner);
  std::vector<float> b(inner * columns);
  for (std::size_t k = 0; k < a.size(); ++k) a[k] = static_cast<float>(k % 7) - 3;
  for (std::size_t k = 0; k < b.size(); ++k) b[k] = static_cast<float>(k % 11) - 4;

  kiln::Buffer<float> c(rows * columns);
  multiply(kiln::Buffer(a), kiln::Buffer(b), c, rows, inner, columns);

  std::vector<float> expected(c.size());
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t k = 0; k < inner; ++k) {
      for (std::size_t j = 0; j < columns; ++j) {
        expected[i * columns + j] += a[i * inner + k] * b[k * columns + j];
      }
    }
  }
  const bool right = c.to_vector() == expected;
  std::cout << "the product is " << (right ? "right" : "wrong") << '\n';
  return right ? 0 : 1;
}
