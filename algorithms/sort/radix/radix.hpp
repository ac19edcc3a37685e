// Plans the radix sorts.
#pragma once

#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {

/// The values of a byte, which is a GPU's digit.
inline constexpr std::size_t radix = 256;

/// Whether the counts of the keys say all about the result, so that no key has to move.
inline bool counts_suffice(const SortJob& job) { return job.plain && job.bits->size == 1; }

/// The narrowest type in which the job's keys can be counted.
inline const Type& count_type(const SortJob& job) {
  return job.keys.count >> 31 == 0 ? type_of<std::uint32_t>() : type_of<std::uint64_t>();
}

/// What the skeletons of both forms have in common.
inline Skeleton radix_skeleton(const SortJob& job) {
  return {.name = "radix_sort",
          .sources = {},
          .hooks = {"radix_key", "ties_with_other"},
          .types = {{"Key", job.keys.type},
                    {"Item", item_type(job)},
                    {"Bits", job.bits},
                    {"Count", &count_type(job)}},
          .site = job.site};
}

/// The tuned tile, cut down to what the GPU allows.
TuningTable::Sorts::Tile radix_tile(const DeviceTraits& device, const TuningTable::Sorts& tuning,
                                    PairBytes pair);

Call plan_gpu_radix_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device);
Call plan_cpu_radix_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device);

}  // namespace kiln::detail
