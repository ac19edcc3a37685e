// A little device memory that stays with an executor, so that a kernel which needs zeroed words
// can do without a launch that clears them.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/exec/program.hpp"

namespace kiln::detail {

inline constexpr std::size_t workspace_bytes = std::size_t{128} << 10;

/// The memory of that name, which must be a literal, as a kernel argument. It is made, all zero, on
/// the first call, and each kernel that takes it must leave it fit for the next.
Argument workspace(const Executor& executor, std::string_view name);

}  // namespace kiln::detail
