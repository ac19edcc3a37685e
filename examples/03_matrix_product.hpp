// The product of row-major matrices, through square tiles in local memory.
#pragma once

#include <kiln/kiln.hpp>

inline constexpr int tile_side = 16;

/// c (rows x columns) = a (rows x inner) times b (inner x columns), for any sizes.
inline void multiply(const kiln::Buffer<float>& a, const kiln::Buffer<float>& b,
                     kiln::Buffer<float>& c, int rows, int inner, int columns) {
  const auto tiles = [](int n) { return (n + tile_side - 1) / tile_side; };
  // A native branch may not come before a barrier, unless a function rejoins it.
  const auto padded = kiln::function([](auto matrix, auto i, auto j, auto height, auto width) {
    return i < height && j < width ? matrix[i * width + j] : 0.0F;
  });

  const kiln::Grid grid{tiles(columns) * tile_side, tiles(rows) * tile_side};
  kiln::launch(grid.with_group({tile_side, tile_side}), [&](auto item) {
    const kiln::LocalArray<float> of_a(std::size_t{tile_side} * tile_side);
    const kiln::LocalArray<float> of_b(of_a.size());
    const auto x = item.local_id(0);
    const auto y = item.local_id(1);
    const auto column = item.global_id(0);
    const auto row = item.global_id(1);
    kiln::Var<float> total;
    kiln::loop(0, tiles(inner), [&](auto t) {
      of_a[y * tile_side + x] = padded(a, row, t * tile_side + x, rows, inner);
      of_b[y * tile_side + x] = padded(b, t * tile_side + y, column, inner, columns);
      item.barrier();
      kiln::loop(0, tile_side, [&](auto k) {
        total = kiln::fma(of_a[y * tile_side + k], of_b[k * tile_side + x], total);
      });
      item.barrier();
    });
    if (row < rows && column < columns) c[row * columns + column] = total;
  });
}
