// The plan of a reduction or a scan by key.
#pragma once

#include <kiln/algorithms/by_key.hpp>

#include "algorithms/sweep/sweep.hpp"

namespace kiln::detail {

/// What a planner needs to know of a `ByKey`.
struct ByKeyShape {
  enum class Form { reduce, inclusive_scan, exclusive_scan };

  const Type* key;
  const Type* accumulator;
  Form form = Form::reduce;
  bool may_overflow = false;  ///< Whether the runs of a reduction may not fit.
  FoldOrder order = FoldOrder::kept;
};

/// For `n >= 1` elements. The trace's first hook is `load_key`.
SweepCall plan_by_key(const Trace& trace, std::size_t n, const ByKeyShape& job,
                      const DeviceTraits& device, CallSite site);

}  // namespace kiln::detail
