// A picture in memory, and writing it with stb.
#pragma once

#include <stb/stb_image_write.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <kiln/core/vec.hpp>

/// Red, green, blue and opacity.
using Pixel = kiln::Vec<std::uint8_t, 4>;

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;
};

/// Leaves the file alone until the whole PNG is ready.
inline void write_png(const std::string& path, const Picture& picture) {
  std::string png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(append, &png, picture.width, picture.height, 4, picture.pixels.data(),
                             0) == 0 ||
      !(std::ofstream(path, std::ios::binary) << png << std::flush)) {
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
}
