// Measures a photograph with a fused reduce, stretches its levels with a lambda, and sharpens it
// with a kernel from a .cl file.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>

#include <kiln/kiln.hpp>

#include "photo.hpp"

// In ten-thousandths, so that its sum is exact.
constexpr auto luminance = [](auto p) { return 2126 * p.x + 7152 * p.y + 722 * p.z; };

void enhance(Picture& picture) {
  kiln::Buffer<Pixel> pixels(picture.pixels);
  const auto count = static_cast<double>(pixels.size());

  const auto total = kiln::transform_reduce(pixels, std::int64_t{0}, std::plus<>{}, luminance);
  const double mean = static_cast<double>(total) / count / 1e4;
  std::printf("mean luminance: %.2f\n", mean);

  // Levels more than 2.5 standard deviations from the mean become black and white.
  const float squares = kiln::transform_reduce(pixels, 0.0f, std::plus<>{}, [=](auto p) {
    auto difference = luminance(p) / 1e4f - static_cast<float>(mean);
    return difference * difference;
  });
  const double reach = 2.5 * std::sqrt(squares / count);
  const auto black = static_cast<float>(reach < 1 ? 0 : std::max(mean - reach, 0.0));
  const auto white = static_cast<float>(reach < 1 ? 255 : std::min(mean + reach, 255.0));

  const auto stretch = [=](auto level) -> decltype(level) {
    if (level <= black) return std::uint8_t{0};
    if (level >= white) return std::uint8_t{255};
    return kiln::cast<std::uint8_t>((level - black) * 255 / (white - black) + 0.5f);
  };
  kiln::transform(pixels, pixels, [=](auto p) {
    return kiln::make<Pixel>(stretch(p.x), stretch(p.y), stretch(p.z), p.w);
  });

  kiln::Buffer<Pixel> sharp(pixels.size());
  const auto module = kiln::Module::from_file(KILN_EXAMPLES_DIR "/01_sharpen.cl");
  module.kernel("sharpen")(kiln::Grid{picture.width, picture.height}, sharp, pixels, 0.3f);
  picture.pixels = sharp.to_vector();
}

Picture mandelbrot(int width, int height) {
  kiln::Buffer<Pixel> pixels(width * height);
  kiln::launch(kiln::Grid{width, height}, [&](auto item) {
    const auto column = item.global_id(0), row = item.global_id(1);
    const auto re = 3.0f * column / width - 2.15f, im = (3.0f * row - 1.5f * height) / width;
    kiln::Var<float> x = 0.0f, y = 0.0f, glow = 0.0f;
    kiln::loop(0, 200, [&](auto step) {
      const auto next_x = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next_x;
      if (x * x + y * y > 256) {
        glow = kiln::sqrt((step + 4 - kiln::log2(kiln::log2(x * x + y * y))) / 50);
        kiln::break_loop();
      }
    });
    const auto byte = [](auto v) { return kiln::saturate_cast<std::uint8_t>(255 * v); };
    pixels[row * width + column] = kiln::make<Pixel>(byte(1.5f * glow * glow), byte(1.1f * glow),
                                                     byte(kiln::sin(3 * glow)), std::uint8_t{255});
  });
  return {width, height, pixels.to_vector()};
}

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) {
    std::fprintf(stderr, "usage: %s [IN OUT]\n", argv[0]);
    return 2;
  }
  std::printf("device: %s\n", kiln::default_executor().device().name().c_str());
  Picture picture = argc == 3 ? read_picture(argv[1]) : mandelbrot(900, 700);
  enhance(picture);

  const char* const out = argc == 3 ? argv[2] : "out.png";
  write_png(out, picture);
  std::printf("wrote %s\n", out);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
