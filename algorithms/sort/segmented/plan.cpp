// Plans a segmented sort.
#include "algorithms/sort/segmented/plan.hpp"

#include <algorithm>
#include <bit>
#include <embedded/algorithms/sort/segmented/common.hpp>
#include <embedded/algorithms/sort/segmented/cpu.hpp>
#include <embedded/algorithms/sort/segmented/gpu.hpp>

#include "algorithms/sort/merge/merge.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail {

SortWindows::SortWindows(const SortJob& job, const OffsetSummary& offsets, bool even,
                         const DeviceTraits& device)
    : tile(
          merge_tile(device, tuning_for(device).sorts, pair_bytes(job), MergeUse::segments).size()),
      longest(tile),
      width(tile),
      origin(offsets.first) {
  const auto length = static_cast<std::size_t>(offsets.longest);
  if (even) {
    width = std::max<std::size_t>(tile / length, 1) * length;
  } else if (device.gpu) {
    // A GPU's tile must also hold the rest of a segment that starts at the window's end.
    longest = length <= tile / 2 ? length : (tile + 1) / 2;
    width = tile + 1 - longest;
    width = length > longest ? std::min(width, longest) : width;
  }
  count = even && length > tile ? 0 : divide_up(offsets.last - offsets.first, width);
}

std::vector<SortPiece> pieces_of(std::vector<LongSegment> segments, std::size_t tile) {
  std::ranges::sort(segments, std::greater<>{}, &LongSegment::y);
  std::vector<SortPiece> pieces;
  for (const LongSegment& segment : segments) {
    for (std::size_t k = 0; k < divide_up(segment.y, tile); ++k) {
      pieces.push_back({segment.x, segment.y, static_cast<std::int64_t>(k)});
    }
  }
  return pieces;
}

Call plan_segmented_sort(const Trace& trace, const SortJob& job, std::size_t segments,
                         const SortWindows& windows, std::span<const SortPiece> pieces,
                         const DeviceTraits& device, std::uint64_t tokens) {
  const TuningTable::Sorts& tuning = tuning_for(device).sorts;
  const std::size_t group = merge_tile(device, tuning, pair_bytes(job), MergeUse::segments).group;
  Call call(trace, merge_sort_skeleton(trace, job, MergeUse::segments, device));
  Skeleton& skeleton = call.skeletons.front();
  skeleton.name = "segmented_sort";
  skeleton.hooks.emplace_back("offset");
  skeleton.types.push_back({"Piece", &type_of<SortPiece>()});
  skeleton.constants.emplace_back("ON_GPU", device.gpu);
  // An item holds a short segment's keys in registers.
  if (device.gpu)
    skeleton.define({"SHORT", std::clamp<std::size_t>(128 / pair_bytes(job).key, 1, 16)});
  skeleton.sources.insert(skeleton.sources.end(), {embedded::sort_segmented_common,
                                                   device.gpu ? embedded::sort_segmented_gpu
                                                              : embedded::sort_segmented_cpu});

  // The pieces that a pass merges.
  const auto merged_in = [&](std::uint32_t pass) -> std::size_t {
    const auto is_merged = [&](const SortPiece& piece) {
      return divide_up(piece.length, windows.tile) > std::uint64_t{1} << pass;
    };
    return std::ranges::partition_point(pieces, is_merged) - pieces.begin();
  };
  SortArrays arrays(call, job, merged_in(0) != 0 || !device.gpu);
  const MemoryId firsts = call.scratch(sizeof(std::int64_t) * (windows.count + 1));
  const MemoryId table = call.scratch(pieces.size_bytes(), pieces.data());
  const MemoryId splits = call.scratch(sizeof(std::int64_t) * merged_in(0));
  const std::size_t searchers = group_for(device, tuning.gpu_merge.split_group);
  if (windows.count != 0) {
    call.launch("find_windows", divide_up(windows.count + 1, searchers), searchers, segments,
                windows.origin, windows.width, windows.count, firsts);
  }
  if (windows.count + pieces.size() == 0) return call;
  arrays
      .launch("sort_windows", windows.count + pieces.size(), group, firsts, windows.count,
              windows.longest, table)
      .bytes_moved = pass_bytes(job);
  for (std::uint32_t pass = 0; merged_in(pass) != 0; ++pass) {
    const std::size_t count = merged_in(pass);
    arrays.launch("split_pieces", divide_up(count, searchers), searchers, table, count,
                  Word32(pass), splits, tokens + pass);
    arrays.launch("merge_pieces", count, group, table, Word32(pass), splits, tokens + pass);
  }
  return call;
}

}  // namespace kiln::detail
