// A little device memory that stays with an executor, so that a kernel which needs zeroed words
// can do without a launch that clears them.
#pragma once

#include <cstddef>

#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// Each user has memory of its own, and each of its kernels must leave it fit for the next.
enum class Workspace { sweep, histogram, reduce, merge, segments };

inline constexpr std::size_t workspace_bytes = std::size_t{128} << 10;

/// The memory of `user`, as a kernel argument. It is made, all zero, on the first call.
Argument workspace(const Executor& executor, Workspace user);

}  // namespace kiln::detail
