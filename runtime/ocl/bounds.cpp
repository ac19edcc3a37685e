// Checks that ranges and boxes lie inside their memory, with sizes that cannot wrap around.
#include "runtime/ocl/bounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/overflow.hpp"

namespace kiln::ocl::detail {
namespace {

/// `a * b + c`.
std::size_t multiply_add(std::size_t a, std::size_t b, std::size_t c) {
  if (const auto result = kiln::detail::checked_multiply_add(a, b, c)) return *result;
  throw UsageError("The box lies beyond the address space. Check its origin, size and pitches.");
}

}  // namespace

void throw_negative(long long value) {
  throw UsageError(fmt::format("A size or position cannot be negative, but one is {}.", value));
}

std::size_t bytes_of(std::size_t count, std::size_t size) {
  if (const auto bytes = kiln::detail::checked_multiply_add(count, size)) return *bytes;
  throw OutOfMemoryError(
      fmt::format("{} elements of {} bytes do not fit in the address space.", count, size));
}

std::size_t count_within(std::size_t size, std::size_t first, std::size_t count) {
  if (first <= size && count == rest) return size - first;
  if (first <= size && count <= size - first) return count;
  throw UsageError(fmt::format("{} elements from index {} on do not fit in a buffer of {}.",
                               count == rest ? 0 : count, first, size));
}

void check_bytes(std::size_t size, std::size_t offset, std::size_t bytes) {
  if (offset <= size && bytes <= size - offset) return;
  throw UsageError(
      fmt::format("{} bytes from offset {} on do not fit in {} bytes.", bytes, offset, size));
}

std::size_t end_of(const Rect& rect, Extent box) {
  if (box[0] == 0 || box[1] == 0 || box[2] == 0) return 0;
  const std::size_t row = rect.row_pitch != 0 ? rect.row_pitch : box[0];
  const std::size_t rows = multiply_add(row, box[1], 0);
  const std::size_t slice = rect.slice_pitch != 0 ? rect.slice_pitch : rows;
  if (row < box[0] || slice < rows) {
    throw UsageError(fmt::format("The pitches {} and {} are too small for a box of {}.", row, slice,
                                 fmt::join(box.values, " x ")));
  }
  const auto last = [&](std::size_t d) { return multiply_add(1, rect.origin[d], box[d] - 1); };
  const std::size_t row_end = multiply_add(1, rect.origin[0], box[0]);
  return multiply_add(last(2), slice, multiply_add(last(1), row, row_end));
}

void check_box(const RawBuffer& buffer, const Rect& rect, Extent box) {
  const std::size_t end = end_of(rect, box);
  if (end <= buffer.bytes()) return;
  throw UsageError(
      fmt::format("The box ends at byte {}, but the buffer has {}.", end, buffer.bytes()));
}

void check_packed(const RawImage& image, Extent size, const RawBuffer& buffer, std::size_t offset) {
  check_bytes(buffer.bytes(), offset, size[0] * size[1] * size[2] * image.pixel_size());
}

void check_same_size(const SvmMemory& from, const SvmMemory& to) {
  if (from.bytes() != to.bytes()) {
    throw UsageError(fmt::format("{} bytes cannot be copied to {}. Pass slices of one size.",
                                 from.bytes(), to.bytes()));
  }
}

Rect host_rect(const Rect& rect, Extent box, std::size_t size, std::size_t element_size) {
  if (const std::size_t end = end_of(rect, box); end > size) {
    throw UsageError(
        fmt::format("The box needs {} host elements, but the range has {}.", end, size));
  }
  return in_bytes(rect, element_size);
}

Rect in_bytes(const Rect& rect, std::size_t element_size) {
  Rect bytes = rect;
  for (std::size_t* value : {bytes.origin.values.data(), &bytes.row_pitch, &bytes.slice_pitch}) {
    *value = multiply_add(*value, element_size, 0);
  }
  return bytes;
}

Extent in_bytes(Extent box, std::size_t element_size) {
  box.values[0] = multiply_add(box[0], element_size, 0);
  return box;
}

Region region_within(const RawImage& image, const Region& region) {
  const Extent whole = image.size();
  Region part = region;
  for (std::size_t d = 0; d < 3; ++d) {
    const bool starts_inside = region.origin[d] <= whole[d];
    if (starts_inside && region.size.dimensions == 0) {
      part.size.values[d] = whole[d] - region.origin[d];
    }
    if (starts_inside && part.size[d] <= whole[d] - region.origin[d]) continue;
    throw UsageError(fmt::format("A region of {} at ({}) does not fit in an image of {}.",
                                 fmt::join(region.size.values, " x "),
                                 fmt::join(region.origin.values, ", "),
                                 fmt::join(whole.values, " x ")));
  }
  part.size.dimensions = whole.dimensions;
  return part;
}

Pitch host_pitch(MemoryType type, Extent size, std::size_t pixel_size, Pitch pitch) {
  if (type == MemoryType::image1d_array && pitch.slice != 0) pitch = {pitch.slice, 0};
  if (pitch.row == 0) pitch.row = multiply_add(size[0], pixel_size, 0);
  if (pitch.slice == 0) pitch.slice = multiply_add(pitch.row, size[1], 0);
  return pitch;
}

std::size_t host_bytes(Extent size, std::size_t pixel_size, Pitch pitch) {
  return end_of({{}, pitch.row, pitch.slice}, in_bytes(size, pixel_size));
}

}  // namespace kiln::ocl::detail
