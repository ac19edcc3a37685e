// The drivers whose faults the tests must step around.
#pragma once

#include "runtime/ocl/driver.hpp"

namespace kiln::test {

inline bool is_pocl(const ocl::Device& device, unsigned major) {
  return ocl::detail::driver_of(device) == ocl::detail::Driver::pocl &&
         ocl::detail::driver_release(device).major == major;
}

/// Also under a layer that renames it.
inline bool is_mesa(const ocl::Device& device) {
  return device.platform().info(ocl::platform_info::vendor).starts_with("Mesa");
}

}  // namespace kiln::test
