// Filters and finite differences.
#include "race.hpp"

using namespace lambdas;

namespace {

constexpr int taps = 129;

template <class F>
void race_filter(Race& race, const F& filter) {
  const Buffer<float> signal = noise(race.size, 1);
  const Buffer<float> weights = noise(taps, 2);
  const std::vector<float> on_host = weights.to_vector();
  Buffer<float> ours(race.size);
  Buffer<float> theirs(race.size);
  const kiln::Kernel reference = reference_of("filter", {{"N", race.size}, {"TAPS", taps}});
  race.run([&] { ours = filter(signal, weights, on_host); },
           [&] { reference(kiln::Grid{race.size}, signal, weights, theirs); }, ours, theirs);
}

}  // namespace

RACE(filter_loop) {
  race_filter(race, [](const auto& signal, const auto& weights, const auto&) {
    return signal | views::stencil(kiln::edge::wrap, [&](auto at) {
             kiln::Var<float> total = 0.0F;
             kiln::loop(0, taps, [&](auto k) { total += weights[k] * at(-k); });
             return total;
           });
  });
}

RACE(filter_unrolled) {
  race_filter(race, [](const auto& signal, const auto&, const auto& weights) {
    return signal | views::stencil(kiln::edge::wrap, [&](auto at) {
             kiln::Value<float> total = 0.0F;
             for (int k = 0; k < taps; ++k) total += weights[k] * at(-k);
             return total;
           });
  });
}

RACE(blur) {
  const int n = race.side(2);
  const Buffer<float> image = noise(std::size_t(n) * n, 1);
  Buffer<float> ours(image.size());
  Buffer<float> theirs(image.size());
  const auto blur = [](auto at) {
    kiln::Value<float> total = 0.0F;
    for (int dy = -2; dy <= 2; ++dy) {
      for (int dx = -2; dx <= 2; ++dx) total += at(dy, dx) / (1 << (std::abs(dy) + std::abs(dx)));
    }
    return total / 6.25F;
  };
  const kiln::Kernel reference = reference_of("blur", {{"N", n}});
  race.run([&] { ours = image | views::reshape(n, n) | views::stencil(kiln::edge::clamp, blur); },
           [&] {
             reference(kiln::Grid{n, n}, image, theirs);
           },
           ours, theirs);
}

RACE(star_3d) {
  const int n = race.side(3) * (race.size >= 1 << 24 && race.size < 1 << 27 ? 2 : 1);
  const Buffer<float> field = noise(std::size_t(n) * n * n, 1);
  Buffer<float> ours(field.size());
  Buffer<float> theirs(field.size());
  const auto star = [](auto at) {
    auto total = at(0, 0, 0);
    for (int d = 1; d <= 4; ++d) {
      total += (0.1F / d) * (at(-d, 0, 0) + at(d, 0, 0) + at(0, -d, 0) + at(0, d, 0) +
                             at(0, 0, -d) + at(0, 0, d));
    }
    return total;
  };
  const kiln::Kernel reference = reference_of("star_3d", {{"N", n}});
  race.run(
      [&] {
        ours = field | views::reshape(n, n, n) | views::stencil(kiln::edge::constant(0), star);
      },
      [&] {
        reference(kiln::Grid{n, n, n}, field, theirs);
      },
      ours, theirs);
}

RACE(sobel_bytes) {
  const int n = race.side(2);
  const Buffer<std::uint8_t> image(
      kiln::cast<std::uint8_t>(random_ints(std::size_t(n) * n, 256, 1)));
  Buffer<std::uint8_t> ours(image.size());
  Buffer<std::uint8_t> theirs(image.size());
  const auto sobel = [](auto at) {
    const auto across =
        at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const auto down = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    return kiln::cast<std::uint8_t>(kiln::min((kiln::abs(across) + kiln::abs(down)) / 3, 255));
  };
  const kiln::Kernel reference = reference_of("sobel_bytes", {{"N", n}});
  race.run([&] { ours = image | views::reshape(n, n) | views::stencil(kiln::edge::clamp, sobel); },
           [&] {
             reference(kiln::Grid{n, n}, image, theirs);
           },
           ours, theirs);
}

RACE(wave_launch) {
  const int n = race.side(2);
  const Buffer<float> before = noise(std::size_t(n) * n, 1);
  const Buffer<float> now = noise(before.size(), 2);
  Buffer<float> ours(before.size(), 0.0F);
  Buffer<float> theirs(before.size(), 0.0F);
  const auto step = [&](auto item) {
    const auto x = item.global_id(0);
    const auto y = item.global_id(1);
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
    const auto i = y * n + x;
    ours[i] = 2 * now[i] - before[i] +
              0.25F * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 4 * now[i]);
  };
  const kiln::Kernel reference = reference_of("wave_launch", {{"N", n}});
  race.run(
      [&] {
        kiln::launch(kiln::Grid{n, n}, step);
      },
      [&] {
        reference(kiln::Grid{n, n}, before, now, theirs);
      },
      ours, theirs);
}
