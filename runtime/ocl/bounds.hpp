// Checks that ranges and boxes lie inside their memory, with sizes that cannot wrap around.
#pragma once

#include <kiln/ocl/queue.hpp>

namespace kiln::ocl::detail {

/// Throws `UsageError` unless `bytes` from `offset` on lie within `size`.
void check_bytes(std::size_t size, std::size_t offset, std::size_t bytes);

/// One past the last unit of a box, in the unit of `rect`. Throws `UsageError` if rows overlap.
std::size_t end_of(const Rect& rect, Extent box);

// Each throws `UsageError` unless the memory holds what a command would touch.
void check_box(const RawBuffer& buffer, const Rect& rect, Extent box);
void check_packed(const RawImage& image, Extent size, const RawBuffer& buffer, std::size_t offset);
void check_same_size(const SvmMemory& from, const SvmMemory& to);

/// `region` with its size filled in. Throws `UsageError` if it leaves the image.
Region region_within(const RawImage& image, const Region& region);

/// The pitches of `size` pixels on the host, none of them zero. A layer of a 1D array is a row.
Pitch host_pitch(MemoryType type, Extent size, std::size_t pixel_size, Pitch pitch);

/// The bytes from the first of those pixels to the last.
std::size_t host_bytes(Extent size, std::size_t pixel_size, Pitch pitch);

}  // namespace kiln::ocl::detail
