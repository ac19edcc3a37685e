// Made-up devices and traces, to test the planners of folds with no device.
#pragma once

#include <string_view>
#include <vector>

#include <kiln/kiln.hpp>

#include "engine/call.hpp"
#include "tests/support/test.hpp"

namespace fold_plans {

namespace detail = kiln::detail;

inline detail::DeviceTraits made_up_cpu() {
  detail::DeviceTraits device;
  device.lanes = 16;
  device.compute_units = 8;
  return device;
}

/// With `cooperative`, its groups may wait for each other and read each other's stores.
inline detail::DeviceTraits made_up_gpu(bool cooperative) {
  detail::DeviceTraits device;
  device.gpu = device.int64_atomics = true;
  device.group_progress = device.device_fence = cooperative;
  if (cooperative) device.group_form = detail::DeviceTraits::GroupForm::ptx;
  device.compute_units = 100;
  device.max_group_size = device.max_item_sizes[0] = 1024;
  device.local_memory_bytes = 48 << 10;
  return device;
}

/// The hook `combine` for a sum, and an input of `n` elements that has no storage.
template <class T>
detail::Trace trace_of_sum(std::size_t n) {
  detail::Trace trace;
  detail::trace_hook<T(T, T)>(trace, "combine", std::plus<>{});
  trace.recording().resources.push_back({.type = &detail::type_of<T>(), .count = n, .read = true});
  return trace;
}

using Kernels = std::vector<std::string_view>;

inline Kernels kernels_in(const detail::Call& call) {
  Kernels kernels;
  for (const detail::Step& step : call.steps) kernels.push_back(step.kernel);
  return kernels;
}

inline std::size_t groups_in(const detail::Step& step) { return step.global[0] / step.group[0]; }

inline std::size_t scratch_bytes_in(const detail::Call& call) {
  std::size_t bytes = 0;
  for (const detail::CallMemory& memory : call.memories) {
    if (memory.use == detail::CallMemory::Use::scratch) bytes += memory.bytes;
  }
  return bytes;
}

}  // namespace fold_plans
