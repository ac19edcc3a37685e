// The driver whose faults the tests must step around.
#pragma once

#include <string>

#include "runtime/ocl/driver.hpp"

namespace kiln::test {

inline bool is_pocl(const ocl::Device& device, int major) {
  return ocl::detail::driver_of(device) == ocl::detail::Driver::pocl &&
         device.info(ocl::device_info::driver_version).starts_with(std::to_string(major) + ".");
}

/// PoCL 6, as Debian 13 builds it on LLVM 18. It aborts on the sub-group forms of the GPU
/// skeletons, and its work-item vectoriser miscompiles two others, which are right without that
/// pass. Users of a CPU get none of those forms.
inline bool is_pocl_6(const ocl::Device& device) { return is_pocl(device, 6); }

}  // namespace kiln::test
