// Translates between `Access` and OpenCL's memory flags.
#pragma once

#include <kiln/ocl/memory.hpp>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl::detail {

/// Throws `UsageError` if the restrictions contradict each other.
cl_mem_flags flags_of(Access access, HostMemory host = {});

/// The restrictions that `memory` was made with.
Access access_of(const Memory& memory);

/// The restrictions of the device alone, for objects that take no others.
constexpr Access device_part(Access access) {
  return static_cast<Access>(access & (device_read_only | device_write_only));
}

}  // namespace kiln::ocl::detail
