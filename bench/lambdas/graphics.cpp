// Pictures: ray tracing, a fractal, scaling, and a cellular automaton.
#include "race.hpp"

using namespace lambdas;
using Vec3 = kiln::Vec<float, 3>;
using Rgb = kiln::Vec<std::uint8_t, 3>;

// The light that each pixel gets from the nearest of some spheres, each a centre and a radius.
RACE(ray_spheres) {
  const int n = race.side(2) / 2;
  const int count = 32;
  const Buffer<float> spheres = noise(std::size_t{4} * count, 1);
  Buffer<float> ours(std::size_t(n) * n);
  Buffer<float> theirs(ours.size());
  const auto shade = [&](auto row, auto column) {
    const auto x = kiln::cast<float>(column) / n - 0.5F;
    const auto y = kiln::cast<float>(row) / n - 0.5F;
    const auto ray = kiln::make<Vec3>(x, y, 1) / kiln::sqrt(x * x + y * y + 1);
    kiln::Var<float> nearest = 1e30F;
    kiln::Var<float> light = 0.1F;
    kiln::loop(0, count, [&](auto s) {
      const auto centre = kiln::make<Vec3>(4 * spheres[4 * s] - 2, 4 * spheres[4 * s + 1] - 2,
                                           4 * spheres[4 * s + 2] + 3);
      const auto radius = 0.2F + 0.3F * spheres[4 * s + 3];
      const auto along = kiln::dot(centre, ray);
      const auto gap = radius * radius - (kiln::dot(centre, centre) - along * along);
      if (gap <= 0) return;
      const auto distance = along - kiln::sqrt(gap);
      if (distance >= nearest) return;
      nearest = distance;
      light = kiln::max((ray.y * distance - centre.y) / radius, 0.0F);
    });
    return light;
  };
  const kiln::Kernel reference = reference_of("ray_spheres", {{"N", n}, {"COUNT", count}});
  race.run([&] { kiln::transform(views::indices(n, n), ours, shade); },
           [&] {
             reference(kiln::Grid{n, n}, spheres, theirs);
           },
           ours, theirs);
}

RACE(mandelbrot) {
  const int n = race.side(2) / 2;
  Buffer<int> ours(std::size_t(n) * n);
  Buffer<int> theirs(ours.size());
  const auto escape = [&](auto i) {
    const auto cx = kiln::cast<float>(i % n) * 3 / n - 2;
    const auto cy = kiln::cast<float>(i / n) * 3 / n - 1.5F;
    kiln::Var<float> x = 0.0F;
    kiln::Var<float> y = 0.0F;
    kiln::Var<int> steps = 0;
    kiln::loop_while([&] { return steps < 256 && x * x + y * y < 4; },
                     [&] {
                       const auto next = x * x - y * y + cx;
                       y = 2 * x * y + cy;
                       x = next;
                       ++steps;
                     });
    return steps;
  };
  const kiln::Kernel reference = reference_of("mandelbrot", {{"N", n}});
  race.run([&] { kiln::tabulate(ours, escape); },
           [&] {
             reference(kiln::Grid{n, n}, theirs);
           },
           ours, theirs);
}

RACE(resize_rgb) {
  const int n = race.side(2);
  const int small = n * 5 / 8;
  const Buffer<Rgb> source =
      kiln::transform(random_ints(std::size_t(small) * small, 1 << 24, 1),
                      [](auto v) { return kiln::make<Rgb>(v, v >> 8, v >> 16); });
  const auto image = source | views::reshape(small, small);
  const float scale = static_cast<float>(small - 1) / static_cast<float>(n);
  Buffer<Rgb> ours(std::size_t(n) * n);
  Buffer<Rgb> theirs(ours.size());
  const auto sample = [&](auto row, auto column) {
    const auto x = column * scale;
    const auto y = row * scale;
    const auto left = kiln::cast<int>(x);
    const auto top = kiln::cast<int>(y);
    const auto at = [&](int dy, int dx) { return kiln::cast<Vec3>(image(top + dy, left + dx)); };
    const auto upper = at(0, 0) + (at(0, 1) - at(0, 0)) * (x - left);
    const auto lower = at(1, 0) + (at(1, 1) - at(1, 0)) * (x - left);
    return kiln::cast<Rgb>(upper + (lower - upper) * (y - top));
  };
  const kiln::Kernel reference = reference_of("resize_rgb", {{"N", n}, {"SMALL", small}});
  race.run([&] { kiln::transform(views::indices(n, n), ours, sample); },
           [&] {
             reference(kiln::Grid{n, n}, source, theirs);
           },
           ours, theirs);
}

RACE(life) {
  const int n = race.side(2);
  const Buffer<std::uint8_t> cells(kiln::cast<std::uint8_t>(random_ints(std::size_t(n) * n, 2, 1)));
  Buffer<std::uint8_t> ours(cells.size());
  Buffer<std::uint8_t> theirs(cells.size());
  const auto step = [&](auto item) {
    const auto x = item.global_id(0);
    const auto y = item.global_id(1);
    kiln::Value<int> alive = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) alive += cells[(y + dy + n) % n * n + (x + dx + n) % n];
    }
    ours[y * n + x] = alive == 3 || (alive == 4 && cells[y * n + x] == 1);
  };
  const kiln::Kernel reference = reference_of("life", {{"N", n}});
  race.run(
      [&] {
        kiln::launch(kiln::Grid{n, n}, step);
      },
      [&] {
        reference(kiln::Grid{n, n}, cells, theirs);
      },
      ours, theirs);
}
