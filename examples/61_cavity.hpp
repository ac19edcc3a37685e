// A lattice-Boltzmann fluid of nine velocities, in a square cavity whose lid slides.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <kiln/kiln.hpp>

namespace cavity {

enum class Cell : std::uint8_t { fluid, wall, lid };
KILN_ENUM(Cell, fluid, wall, lid);

constexpr int along_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr int along_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constexpr float weights[9] = {4.0F / 9,  1.0F / 9,  1.0F / 9,  1.0F / 9, 1.0F / 9,
                              1.0F / 36, 1.0F / 36, 1.0F / 36, 1.0F / 36};
constexpr float lid_speed = 0.1F;

template <class T>
struct Flow {
  explicit Flow(const std::array<T, 9>& f) {
    for (int k = 0; k < 9; ++k) {
      density += f[k];
      x += f[k] * along_x[k];
      y += f[k] * along_y[k];
    }
    x /= density;
    y /= density;
  }

  [[nodiscard]] T equilibrium(int k) const {
    const T along = x * along_x[k] + y * along_y[k];
    return weights[k] * density * (1 + 3 * along + 4.5F * along * along - 1.5F * (x * x + y * y));
  }

  T density = 0, x = 0, y = 0;
};

/// Streams and collides. The shares that move along velocity `k` lie together, from
/// `k * side * side` on.
inline void step(int side, float rate, const kiln::Buffer<Cell>& cells,
                 const kiln::Buffer<float>& from, kiln::Buffer<float>& to) {
  const int n = side * side;
  kiln::for_each(kiln::views::iota(0, n), [&](auto i) {
    if (cells[i] != Cell::fluid) return;
    std::array<kiln::Value<float>, 9> f;
    kiln::unroll(9, [&](int k) {
      const auto source = i - along_y[k] * side - along_x[k];
      switch (cells[source]) {
        case Cell::fluid: f[k] = from[k * n + source]; break;
        case Cell::lid:
          f[k] = from[opposite[k] * n + i] + 6 * weights[k] * along_x[k] * lid_speed;
          break;
        default: f[k] = from[opposite[k] * n + i];
      }
    });
    const Flow flow(f);
    for (int k = 0; k < 9; ++k) to[k * n + i] = f[k] + rate * (flow.equilibrium(k) - f[k]);
  });
}

/// The outermost cells are walls, and the first row is the lid.
inline std::vector<Cell> walls(int side) {
  std::vector<Cell> cells;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const bool edge = x == 0 || x == side - 1 || y == side - 1;
      cells.push_back(y == 0 ? Cell::lid : edge ? Cell::wall : Cell::fluid);
    }
  }
  return cells;
}

inline std::vector<float> at_rest(int side) {
  std::vector<float> shares;
  for (const float weight : weights)
    shares.insert(shares.end(), std::size_t{1} * side * side, weight);
  return shares;
}

}  // namespace cavity
