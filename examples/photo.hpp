// Reads a photograph with stb, and stands it upright by the orientation that libexif finds.
#pragma once

#include <libexif/exif-data.h>
#include <stb/stb_image.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "picture.hpp"

/// EXIF's number for how a JPEG is stored, from 1 to 8. It is 1, upright, for any other file.
inline int orientation_of(const std::string& path) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()),
                                                            exif_data_unref);
  const ExifEntry* const entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

inline Picture upright(const Pixel* stored, int width, int height, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture picture = {transposed ? height : width, transposed ? width : height, {}};
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const int column = transposed ? y : x;
      const int row = transposed ? x : y;
      const std::size_t line = from_bottom ? height - 1 - row : row;
      picture.pixels.push_back(stored[line * width + (from_right ? width - 1 - column : column)]);
    }
  }
  return picture;
}

inline Picture read_picture(const std::string& path) {
  int width = 0;
  int height = 0;
  errno = 0;
  const std::unique_ptr<void, void (*)(void*)> data(
      stbi_load(path.c_str(), &width, &height, nullptr, 4), stbi_image_free);
  if (!data || width == 0 || height == 0) {
    throw std::runtime_error("cannot read " + path + ": " +
                             (errno != 0 ? std::strerror(errno) : "not a whole PNG or JPEG"));
  }
  return upright(static_cast<const Pixel*>(data.get()), width, height, orientation_of(path));
}
