// The plan of a histogram.
#pragma once

#include "engine/call.hpp"

namespace kiln::detail {

/// Counts the values of `sample(load(i))` that are below `range`, in `bins >= 1` bins of equal
/// width.
struct HistogramJob {
  const Type& element;
  std::size_t n;
  std::size_t bins;
  std::uint64_t range;
  CallSite site;
};

Call plan_histogram(const Trace& trace, const HistogramJob& job, const DeviceTraits& device);

}  // namespace kiln::detail
