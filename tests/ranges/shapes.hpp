// The shapes that the tests run on.
#pragma once

#include <array>
#include <vector>

#include "tests/ranges/data.hpp"

namespace kiln::test {

/// Empty, thin, tall, wide, around the tiles, and some seeded ones.
inline std::vector<std::array<int, 2>> matrices() {
  if (simulated()) return {{0, 3}, {1, 1}, {19, 131}, {2, 600}, {66, 65}, {300, 3}};
  std::vector<std::array<int, 2>> all = {{0, 5},     {5, 0},     {1, 1},     {1, 5000},   {5000, 1},
                                         {3, 70001}, {70001, 3}, {128, 128}, {1031, 1029}};
  const auto extents = random_vector<int>(8, 1, 66, 400);
  for (std::size_t k = 0; k < extents.size(); k += 2) all.push_back({extents[k], extents[k + 1]});
  return all;
}

/// `f(i, j)` for each place of a matrix, in row-major order.
template <class F>
auto table(int h, int w, const F& f) {
  std::vector<decltype(f(0, 0))> all;
  for (int i = 0; i < h; ++i) {
    for (int j = 0; j < w; ++j) all.push_back(f(i, j));
  }
  return all;
}

}  // namespace kiln::test
