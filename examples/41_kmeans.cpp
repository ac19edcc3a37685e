// Reduces a photograph to 16 colours by k-means. The table of distances from each pixel to each
// colour is only a view, so it is never stored.
#include <cstdint>
#include <cstdio>

#include <kiln/kiln.hpp>

#include "photo.hpp"

namespace views = kiln::views;
using Colour = kiln::Vec<float, 4>;

constexpr std::size_t colours = 16;
constexpr int rounds = 12;

constexpr auto squared_distance = [](auto pixel, auto colour) {
  const auto difference = kiln::cast<Colour>(pixel) - colour;
  return kiln::dot(difference, difference);
};

// Returns whether the error fell or stayed in each round, as it must.
bool reduce_colours(Picture& picture) {
  const kiln::Buffer<Pixel> pixels(picture.pixels);
  const std::size_t n = pixels.size();
  const auto column = views::reshape(n, 1);
  const auto spread = (2 * views::iota(0, std::int64_t{colours}) + 1) * n / (2 * colours);
  kiln::Buffer<Colour> palette(pixels | views::gather(spread));
  const auto distances = views::zip(pixels | column, palette | views::reshape(colours)) |
                         views::transform(squared_distance);

  kiln::Buffer<std::int64_t> nearest, members(colours);
  bool falls = true;
  float error = 0;
  for (int round = 0; round < rounds; ++round) {
    nearest = kiln::min_element(distances, kiln::Axis{1});
    kiln::histogram(nearest, members);
    const auto own = views::zip(
        pixels | column, (nearest | column) == (views::iota(0, colours) | views::reshape(colours)));
    const auto totals = kiln::sum(own | views::transform([](auto pixel, auto belongs) {
                                    return kiln::select(belongs, pixel, Pixel{});
                                  }),
                                  kiln::Axis{0});
    kiln::for_each(views::zip(palette, totals, members), [](auto& colour, auto total, auto count) {
      if (count > 0) colour = kiln::cast<Colour>(total) / kiln::cast<float>(count);
    });

    const float before = error;
    error = kiln::inner_product(pixels, palette | views::gather(nearest), 0.0f, std::plus<>{},
                                squared_distance) /
            static_cast<float>(n);
    falls = falls && (round == 0 || error <= 1.001f * before + 0.001f);
  }
  std::printf("mean squared error with %zu colours: %.1f\n", colours, error);
  kiln::copy(kiln::saturate_cast<Pixel>((palette | views::gather(nearest)) + 0.5f), picture.pixels);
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
