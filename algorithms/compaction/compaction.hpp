// The plan of a compaction.
#pragma once

#include <kiln/algorithms/compaction.hpp>

#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

/// What a planner needs to know of a `Compaction`.
struct CompactionShape {
  const Type* item;  ///< What the hook `load` returns.
  const Type* out;   ///< What `value` makes of it, for `store`.
  bool may_overflow = false;
  KeptBy kept_by = KeptBy::element;  ///< The test is the hook `keep`, or else `repeats`.
  bool rejects = false;              ///< Whether the other elements go to `store_rejected`.
};

/// For `n >= 1` elements.
SweepCall plan_compaction(const Trace& trace, std::size_t n, const CompactionShape& job,
                          const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
