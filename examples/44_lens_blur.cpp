// Blurs a photograph as a lens does that is out of focus: each point becomes a disc. That is a
// convolution, and so a product of Fourier transforms, which costs the same for a disc of any size.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>

#include <kiln/fft.hpp>
#include <kiln/kiln.hpp>

#include "photo.hpp"

namespace views = kiln::views;
using Spectrum = kiln::Buffer<std::complex<float>>;

constexpr int radius = 9;

Picture blur(const Picture& picture) {
  // A transform wraps around, so the picture gets a margin. Round extents are the fastest.
  const int h = (picture.height + 2 * radius + 63) / 64 * 64;
  const int w = (picture.width + 2 * radius + 63) / 64 * 64;
  const auto disc = views::indices(h, w) | views::transform([=](auto i, auto j) {
                      const auto y = kiln::min(i, h - i), x = kiln::min(j, w - j);
                      return kiln::cast<float>(x * x + y * y <= radius * radius);
                    });
  Spectrum lens(std::size_t{1} * h * (w / 2 + 1)), spectrum(lens.size());
  kiln::rfft(disc / kiln::sum(disc), lens);

  kiln::Buffer<Pixel> pixels(picture.pixels);
  const auto photo = pixels | views::reshape(picture.height, picture.width);
  kiln::Buffer<float> blurred(disc.size());
  const auto plane = blurred | views::reshape(h, w);
  for (int channel = 0; channel < 3; ++channel) {
    const auto with_margin = [&](auto i, auto j) {
      return photo(kiln::clamp(kiln::cast<int>(i) - radius, 0, picture.height - 1),
                   kiln::clamp(kiln::cast<int>(j) - radius, 0, picture.width - 1))[channel];
    };
    kiln::rfft(views::indices(h, w) | views::transform(with_margin), spectrum);
    spectrum *= lens;
    kiln::irfft(spectrum, plane);
    kiln::for_each(views::indices(picture.height, picture.width), [&](auto i, auto j) {
      photo(i, j)[channel] =
          kiln::saturate_cast<std::uint8_t>(plane(i + radius, j + radius) + 0.5f);
    });
  }
  return {picture.width, picture.height, pixels.to_vector()};
}

// Whether the red of a pixel is the mean over its disc.
bool is_mean(const Picture& sharp, const Picture& blurred, int row, int column) {
  const auto red = [](const Picture& p, int i, int j) {
    const std::size_t line = std::clamp(i, 0, p.height - 1);
    return p.pixels[line * p.width + std::clamp(j, 0, p.width - 1)][0];
  };
  double total = 0, count = 0;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (x * x + y * y > radius * radius) continue;
      total += red(sharp, row + y, column + x);
      ++count;
    }
  }
  return std::abs(red(blurred, row, column) - total / count) < 0.51;
}

Picture chessboard(int width, int height) {
  const auto paint = [](auto i, auto j) {
    const auto light = 255 * ((i / 12 + j / 12) % 2);
    return kiln::make<Pixel>(light, light / 2, 255 - light, 255);
  };
  return {width, height, (views::indices(height, width) | views::transform(paint)).to_vector()};
}

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) {
    std::fprintf(stderr, "usage: %s [IN OUT]\n", argv[0]);
    return 2;
  }
  const Picture sharp = argc == 3 ? read_picture(argv[1]) : chessboard(110, 46);
  const Picture blurred = blur(sharp);
  const char* const out = argc == 3 ? argv[2] : "lens_blur.png";
  write_png(out, blurred);
  std::printf("wrote %s\n", out);
  return is_mean(sharp, blurred, 0, 0) && is_mean(sharp, blurred, sharp.height / 2, sharp.width / 3)
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
