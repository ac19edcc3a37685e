// Diffuses heat on a square plate with a cold rim, compares it with the analytic decay, and draws
// it.
#include <cmath>
#include <cstdio>
#include <numbers>

#include <kiln/kiln.hpp>

#include "picture.hpp"

namespace views = kiln::views;

constexpr int side = 255;
constexpr float pi = std::numbers::pi_v<float>;
constexpr float spacing = 1.0f / (side + 1);

// Two modes of the unit square at time t. The finer one fades faster.
auto exact(float t) {
  const auto mode = [t](int m, int n) {
    return views::indices(side, side) | views::transform([=](auto i, auto j) {
             return std::exp(-pi * pi * (m * m + n * n) * t) *
                    kiln::sin(m * pi * spacing * (i + 1)) * kiln::sin(n * pi * spacing * (j + 1));
           });
  };
  return mode(1, 1) + 0.8f * mode(3, 4);
}

int main(int argc, char** argv) try {
  constexpr int steps = 1000;
  constexpr float rate = 0.2f;  // The time step over the spacing squared: stable up to 0.25.
  const auto step =
      views::reshape(side, side) | views::stencil(kiln::edge::constant(0), [=](auto at) {
        return at(0, 0) + rate * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
      });

  kiln::Buffer<float> heat(exact(0)), next(heat.size());
  // The plate is small, so a hundred steps or so share each launch.
  kiln::fuse([&] {
    for (int k = 0; k < steps; ++k) {
      next = heat | step;
      swap(heat, next);
    }
  });
  const float error = kiln::max_value(kiln::abs(heat - exact(steps * rate * spacing * spacing)));
  std::printf("greatest error after %d steps: %.1e\n", steps, error);

  const auto glow = views::transform([](auto v) {
    const auto byte = [](auto level) { return kiln::saturate_cast<std::uint8_t>(255 * level); };
    return kiln::make<Pixel>(byte(2 * v), byte(2 * v - 1), byte(3 * v - 2.5f), 255);
  });
  const char* const out = argc > 1 ? argv[1] : "heat.png";
  write_png(out, {side, side, (heat | glow).to_vector()});
  std::printf("wrote %s\n", out);
  return error < 1e-3f ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
