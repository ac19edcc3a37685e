// Reads and writes pictures with stb.
#pragma once

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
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

inline Picture read_picture(const std::string& path) {
  Picture picture;
  errno = 0;
  const std::unique_ptr<void, void (*)(void*)> data(
      stbi_load(path.c_str(), &picture.width, &picture.height, nullptr, 4), stbi_image_free);
  if (!data || picture.width == 0 || picture.height == 0) {
    throw std::runtime_error("cannot read " + path + ": " +
                             (errno != 0 ? std::strerror(errno) : "not a whole PNG or JPEG"));
  }
  const auto* const first = static_cast<const Pixel*>(data.get());
  picture.pixels.assign(first, first + static_cast<std::size_t>(picture.width) * picture.height);
  return picture;
}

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
