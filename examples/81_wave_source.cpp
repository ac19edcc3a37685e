// Recovers the shape that a drum was let go from, out of six later pictures of its waves. The
// gradient goes back through all 300 steps of the simulation.
#include <cmath>
#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

#include "picture.hpp"

namespace views = kiln::views;
using Floats = kiln::Buffer<float>;

constexpr int side = 160, pictures = 6, steps_between = 50;

// Lets the drum go from rest, and calls `look(k, height)` for each picture.
template <class Look>
void simulate(const Floats& start, const Look& look) {
  const auto pull =
      views::reshape(side, side) | views::stencil(kiln::edge::constant(0), [](auto at) {
        return 0.4f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
      });
  Floats height = start.clone(), before = start + 0.5f * (start | pull);
  for (int k = 0; k < pictures; ++k) {
    for (int step = 0; step < steps_between; ++step) {
      before = 2 * height - before + (height | pull);
      swap(height, before);
    }
    look(k, height);
  }
}

int main(int argc, char** argv) try {
  const auto ring_and_spot = [](auto i, auto j) {
    const auto ring = kiln::hypot(i - 90.0f, j - 70.0f) - 30;
    const auto spot = kiln::hypot(i - 40.0f, j - 120.0f);
    return kiln::exp(-ring * ring / 10) - kiln::exp(-spot * spot / 40);
  };
  const Floats truth(views::indices(side, side) | views::transform(ring_and_spot));
  std::vector<Floats> seen;
  simulate(truth, [&](int, const Floats& height) { seen.push_back(height.clone()); });

  Floats guess(truth.size(), 0.0f);
  const auto misfit = [&] {
    kiln::Scalar<float> total(0);
    simulate(guess, [&](int k, const Floats& height) {
      total = total + kiln::async::sum((height - seen[k]) * (height - seen[k]));
    });
    return total;
  };
  for (int round = 0; round <= 15; ++round) {
    const auto [value, slope] = kiln::value_and_grad(misfit, guess);
    guess -= 0.8f / pictures * slope;
    if (round % 5 == 0) std::printf("round %2d: misfit %.2e\n", round, value.get());
  }
  const float error = kiln::max_value(kiln::abs(guess - truth));
  std::printf("greatest error of the recovered shape: %.1e\n", error);

  // From the top: the true shape, the last picture, and what was recovered.
  const auto paint = views::transform([](auto v) {
    const auto byte = [](auto level) { return kiln::saturate_cast<std::uint8_t>(255 * level); };
    return kiln::make<Pixel>(byte(1 + 2 * v), byte(1 - 2 * kiln::abs(v)), byte(1 - 2 * v), 255);
  });
  Picture picture = {side, 3 * side, {}};
  for (const Floats* panel : std::initializer_list<const Floats*>{&truth, &seen.back(), &guess}) {
    for (const Pixel& pixel : (*panel | paint).to_vector()) picture.pixels.push_back(pixel);
  }
  const char* const out = argc > 1 ? argv[1] : "wave_source.png";
  write_png(out, picture);
  std::printf("wrote %s\n", out);
  return error < 1e-3f ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
