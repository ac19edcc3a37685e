// Keeps a generated kernel within the stack of a driver that does not: see
// `DeviceTraits::group_stack_bytes`. Such a driver does not report a kernel's needs either.
#pragma once

#include <cstddef>

#include "codegen/lowering.hpp"
#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

/// Estimates, in bytes. A launch is refused by the low ones, and Kiln chooses by the high one.
struct StackUse {
  std::size_t least_per_item = 0;
  std::size_t least_per_group = 0;  ///< Of a hook that the items call in turn.
  std::size_t most_per_item = 0;

  /// The largest group that is sure to fit, or else 1.
  [[nodiscard]] std::size_t safe_group(const DeviceTraits& device) const;
  /// Throws `UnsupportedError` if a group of `items` cannot fit.
  void check(std::size_t items, const DeviceTraits& device) const;
};

/// Keeps down the copies of large private arrays: their hook gets a frame of its own, which the
/// items of a group use in turn, and if need be it runs lane by lane.
void spare_stack(LoweredProgram& program, const DeviceTraits& device);

StackUse stack_use(const LoweredProgram& program, const Target& target);

}  // namespace kiln::detail
