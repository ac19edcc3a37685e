// Reduces a photograph to 16 colours by k-means. Inside kiln::fuse, the table of distances from
// each pixel to each colour is never stored.
#include <cstdint>
#include <cstdio>

#include <kiln/kiln.hpp>

#include "photo.hpp"

namespace views = kiln::views;
using kiln::Axis;

constexpr std::size_t colours = 16;
constexpr std::size_t channels = 4;
constexpr int rounds = 12;

// Returns whether the error fell or stayed in each round, as it must.
bool reduce_colours(Picture& picture) {
  const kiln::Buffer<Pixel> pixels(picture.pixels);
  const std::size_t n = pixels.size();
  const kiln::Buffer<float> values(views::indices(n, channels) |
                                   views::transform([&](auto i, auto c) { return pixels[i][c]; }));
  const auto points = values | views::reshape(n, channels);
  kiln::Buffer<float> palette(
      views::indices(colours, channels) |
      views::transform([&](auto k, auto c) { return points((2 * k + 1) * n / (2 * colours), c); }));
  const auto centres = palette | views::reshape(colours, channels);

  kiln::Buffer<std::int64_t> nearest, members(colours);
  const auto colour_of = [&](auto i, auto c) { return centres(nearest[i], c); };
  bool falls = true;
  float error = 0;
  for (int round = 0; round < rounds; ++round) {
    nearest = kiln::fuse([&] {
      const auto gap = (points | views::reshape(n, 1, channels)) - centres;
      const auto distances = kiln::sum(gap * gap, Axis{2});
      return kiln::min_element(distances | views::reshape(n, colours), Axis{1});
    });
    kiln::histogram(nearest, members);
    const auto count = members | views::reshape(colours, 1);
    const auto belongs =
        (views::iota(0, colours) | views::reshape(colours, 1)) == (nearest | views::reshape(1, n));
    centres = kiln::select(count > 0, kiln::matmul(belongs, points) / count, centres);

    const float before = error;
    const auto gap = points - (views::indices(n, channels) | views::transform(colour_of));
    error = kiln::sum(gap * gap) / static_cast<float>(n);
    falls = falls && (round == 0 || error <= 1.001f * before + 0.001f);
  }
  std::printf("mean squared error with %zu colours: %.1f\n", colours, error);
  const auto paint = [&](auto i) {
    const auto colour = kiln::make<kiln::Vec<float, 4>>(colour_of(i, 0), colour_of(i, 1),
                                                        colour_of(i, 2), colour_of(i, 3));
    return kiln::saturate_cast<Pixel>(colour + 0.5f);
  };
  kiln::copy(views::iota(0, n) | views::transform(paint), picture.pixels);
  return falls;
}

Picture gradients(int width, int height) {
  const auto paint = [=](auto i, auto j) {
    return kiln::make<Pixel>(255 * j / width, 255 * i / height,
                             255 - 255 * i * j / (width * height), 255);
  };
  return {width, height, (views::indices(height, width) | views::transform(paint)).to_vector()};
}

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) {
    std::fprintf(stderr, "usage: %s [IN OUT]\n", argv[0]);
    return 2;
  }
  Picture picture = argc == 3 ? read_picture(argv[1]) : gradients(320, 200);
  const bool converges = reduce_colours(picture);
  const char* const out = argc == 3 ? argv[2] : "kmeans.png";
  write_png(out, picture);
  std::printf("wrote %s\n", out);
  return converges ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
