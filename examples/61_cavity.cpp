// Usage: 61_cavity [OUT.png]
// Flow in a cavity at a Reynolds number of 100: an enum, a switch and kiln::unroll. Draws the
// speed, and checks the strongest return flow against Ghia, Ghia and Shin (1982), who give -0.21 of
// the lid's speed.
#include "61_cavity.hpp"

#include <cmath>
#include <iostream>

#include "picture.hpp"

using namespace cavity;

int main(int argc, char** argv) try {
  const int side = 99, n = side * side;
  const float viscosity = lid_speed * (side - 2) / 100;
  const kiln::Buffer<Cell> cells(walls(side));
  kiln::Buffer<float> shares(at_rest(side)), next(at_rest(side));
  for (int k = 0; k < 12'000; ++k) {
    step(side, 1 / (3 * viscosity + 0.5F), cells, shares, next);
    swap(shares, next);
  }

  const auto speeds = kiln::transform(kiln::views::iota(0, n), [&](auto i) {
    std::array<kiln::Value<float>, 9> f;
    for (int k = 0; k < 9; ++k) f[k] = shares[k * n + i];
    const Flow flow(f);
    return kiln::make<kiln::Vec<float, 2>>(flow.x, flow.y) / lid_speed;
  });
  const auto pixels = kiln::transform(speeds, [](auto u) {
    const auto shade = kiln::sqrt(kiln::length(u));
    const auto band = 0.9F + 0.1F * kiln::cos(50 * shade);
    return kiln::saturate_cast<Pixel>(kiln::make<kiln::Vec<float, 4>>(
        400 * shade * shade * band, 260 * shade * band, 160 * band - 90 * shade, 255));
  });
  write_png(argc > 1 ? argv[1] : "cavity.png", {side, side, pixels.to_vector()});

  const float back =
      kiln::min_value(kiln::views::iota(0, side) | kiln::views::transform([&](auto y) {
                        return speeds[y * side + side / 2].x;
                      }));
  std::cout << "strongest return flow on the centre line: " << back << '\n';
  return std::abs(back + 0.21F) < 0.01F ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
