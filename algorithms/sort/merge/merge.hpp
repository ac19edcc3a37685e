// Plans merges and the merge sort.
#pragma once

#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {

/// Merges the hooks `load_first` and `load_second` under `less`, and hands each result to `emit`.
struct MergeJob {
  const Type* key;
  std::size_t first_count;
  std::size_t second_count;
  bool tracks_sources = false;
  CallSite site = CallSite::unknown();
};

/// The first of enough consecutive numbers for each pass of a merge sort to have one. No earlier
/// call gave them, and no memory is likely to hold one, so a kernel can raise a flag that was never
/// cleared by storing its pass's number there.
std::uint64_t fresh_merge_tokens();

enum class MergeUse { merge, sort, segments };

/// The tuned tile, cut down to what the device allows. On a CPU its group is one work-item.
TuningTable::Sorts::Tile merge_tile(const DeviceTraits& device, const TuningTable::Sorts& tuning,
                                    PairBytes pair, MergeUse use = MergeUse::sort);

/// For `segments`, it has the merge sort's functions but none of its kernels.
Skeleton merge_sort_skeleton(const Trace& trace, const SortJob& job, MergeUse use,
                             const DeviceTraits& device);

/// Of one element or more. `tokens` is from `fresh_merge_tokens`.
Call plan_merge(const Trace& trace, const MergeJob& job, const DeviceTraits& device,
                std::uint64_t tokens);
Call plan_merge_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device,
                     std::uint64_t tokens);

}  // namespace kiln::detail
