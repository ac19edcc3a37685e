// Queues the transfers and maps of images.
#include <fmt/core.h>

#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/command.hpp"
#include "runtime/ocl/fill_color.hpp"

namespace kiln::ocl {
namespace {

using detail::check_packed;
using detail::enqueue;
using detail::enqueue_nothing;
using detail::is_empty;
using detail::region_within;

/// The pitches as the driver takes them, once `bytes` are known to hold the region.
Pitch driver_pitch(const RawImage& image, Extent size, Pitch given, std::size_t bytes) {
  const Pitch pitch = detail::host_pitch(image.type(), size, image.pixel_size(), given);
  const std::size_t needed = detail::host_bytes(size, image.pixel_size(), pitch);
  if (needed > bytes) {
    throw UsageError(
        fmt::format("The region needs {} host bytes, but the range has {}.", needed, bytes));
  }
  // Drivers differ in which pitch steps through a 1D array, so both do.
  if (image.type() == MemoryType::image1d_array)
    return {pitch.row, given.row + given.slice == 0 ? 0 : pitch.row};
  return {pitch.row, image.size().dimensions == 3 ? pitch.slice : 0};
}

}  // namespace

Event Queue::read_pixels(const RawImage& from, std::span<std::byte> to, const Region& region,
                         Pitch pitch, WaitList wait, Blocking blocking) const {
  const auto [origin, size] = region_within(from, region);
  if (is_empty(size)) return enqueue_nothing(*this, wait, blocking);
  pitch = driver_pitch(from, size, pitch, to.size());
  return enqueue(KILN_CL(clEnqueueReadImage), wait, native(), from.native(),
                 detail::to_cl(blocking), origin.data(), size.data(), pitch.row, pitch.slice,
                 to.data());
}

Event Queue::write_pixels(const RawImage& to, std::span<const std::byte> from, const Region& region,
                          Pitch pitch, WaitList wait, Blocking blocking) const {
  const auto [origin, size] = region_within(to, region);
  if (is_empty(size)) return enqueue_nothing(*this, wait, blocking);
  pitch = driver_pitch(to, size, pitch, from.size());
  return enqueue(KILN_CL(clEnqueueWriteImage), wait, native(), to.native(), detail::to_cl(blocking),
                 origin.data(), size.data(), pitch.row, pitch.slice, from.data());
}

Event Queue::fill_image(const RawImage& to, const std::array<double, 4>& color,
                        const Region& region, WaitList wait) const {
  const auto [origin, size] = region_within(to, region);
  if (is_empty(size)) return enqueue_nothing(*this, wait);
  const detail::FillColor fill(to.format().type, color);
  return enqueue(KILN_CL(clEnqueueFillImage), wait, native(), to.native(), fill.data(),
                 origin.data(), size.data());
}

Event Queue::copy_image(const RawImage& from, const RawImage& to, const Region& region,
                        Origin to_origin, WaitList wait) const {
  const auto [origin, size] = region_within(from, region);
  region_within(to, {to_origin, size});
  if (is_empty(size)) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueCopyImage), wait, native(), from.native(), to.native(),
                 origin.data(), to_origin.data(), size.data());
}

Event Queue::copy_image_to_buffer(const RawImage& from, const RawBuffer& to, const Region& region,
                                  std::size_t offset, WaitList wait) const {
  const auto [origin, size] = region_within(from, region);
  check_packed(from, size, to, offset);
  if (is_empty(size)) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueCopyImageToBuffer), wait, native(), from.native(), to.native(),
                 origin.data(), size.data(), offset);
}

Event Queue::copy_buffer_to_image(const RawBuffer& from, const RawImage& to, const Region& region,
                                  std::size_t offset, WaitList wait) const {
  const auto [origin, size] = region_within(to, region);
  check_packed(to, size, from, offset);
  if (is_empty(size)) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueCopyBufferToImage), wait, native(), from.native(), to.native(),
                 offset, origin.data(), size.data());
}

RawMapping Queue::map_image_bytes(const RawImage& image, const Region& region, MapFlags flags,
                                  WaitList wait, Blocking blocking) const {
  const auto [origin, size] = region_within(image, region);
  RawMapping mapping;
  RawMapping::State& state = mapping.state_;
  state.queue = Handle<_cl_command_queue>::retain(native());
  if (is_empty(size)) {
    state.event = enqueue_nothing(*this, wait, blocking);
    return mapping;
  }
  state.memory = image;
  std::tie(state.data, state.event) =
      detail::enqueue_map(KILN_CL(clEnqueueMapImage), wait, native(), image.native(),
                          detail::to_cl(blocking), static_cast<cl_map_flags>(flags), origin.data(),
                          size.data(), &state.row_pitch, &state.slice_pitch);
  const Pitch pitch = detail::host_pitch(image.type(), size, image.pixel_size(),
                                         {state.row_pitch, state.slice_pitch});
  state.bytes = detail::host_bytes(size, image.pixel_size(), pitch);
  return mapping;
}

}  // namespace kiln::ocl
