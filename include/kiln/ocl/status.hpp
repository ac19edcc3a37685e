// OpenCL's status codes as names and exceptions.
#pragma once

#include <string_view>

#include <kiln/core/error.hpp>

namespace kiln::ocl {

/// The constant's name, such as "CL_INVALID_VALUE".
const char* status_name(int status) noexcept;

namespace detail {
[[noreturn]] void throw_status(int status, const char* call, std::string_view subject = {});
}

/// Unless `status` is `CL_SUCCESS`, throws `ClError`, or `OutOfMemoryError` if the device could not
/// allocate. `subject` completes the sentence "... failed for".
inline void check(int status, const char* call, std::string_view subject = {}) {
  if (status != 0) detail::throw_status(status, call, subject);
}

}  // namespace kiln::ocl
