// OpenCL's status codes as names and exceptions.
#pragma once

#include <string_view>

#include <kiln/core/error.hpp>

namespace kiln::ocl {

/// The constant's name, such as "CL_INVALID_VALUE".
const char* status_name(int status) noexcept;

/// Throws `ClError`, or `OutOfMemoryError` if the device could not allocate. `subject` completes
/// the sentence "... failed for".
[[noreturn]] void throw_status(int status, const char* call, std::string_view subject = {});

/// Throws unless `status` is `CL_SUCCESS`.
inline void check(int status, const char* call, std::string_view subject = {}) {
  if (status != 0) throw_status(status, call, subject);
}

}  // namespace kiln::ocl
