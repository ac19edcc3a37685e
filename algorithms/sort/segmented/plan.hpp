// The plan of a segmented sort.
#pragma once

#include <span>
#include <vector>

#include <kiln/core/struct.hpp>

#include "algorithms/segments/offsets.hpp"
#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {

/// One tile of a long segment.
struct SortPiece {
  std::int64_t first, length, tile;
};
KILN_STRUCT(SortPiece, first, length, tile);

/// Where a segment starts, and its length.
using LongSegment = Vec<std::int64_t, 2>;

/// Which segments are sorted together, and which by themselves.
struct SortWindows {
  /// With `even`, all segments have the same length.
  SortWindows(const SortJob& job, const OffsetSummary& offsets, bool even,
              const DeviceTraits& device);

  std::size_t tile;
  std::size_t longest;  ///< Of the segments that share a window. The others are long.
  std::size_t width;
  std::size_t count;
  std::int64_t origin;
};

/// The tiles of those segments, the longest first.
std::vector<SortPiece> pieces_of(std::vector<LongSegment> segments, std::size_t tile);

/// The hooks are `offset` and those of a sort. `pieces` must outlast the call.
Call plan_segmented_sort(const Trace& trace, const SortJob& job, std::size_t segments,
                         const SortWindows& windows, std::span<const SortPiece> pieces,
                         const DeviceTraits& device, std::uint64_t tokens);

}  // namespace kiln::detail
