// The stacks of host threads, on which a CPU's driver keeps the private memory of kernels.
#pragma once

#include <cstddef>

namespace kiln::detail {

/// The stack of a thread that is started without asking for a size. It follows `ulimit -s`.
std::size_t default_stack_bytes();

/// The stack of the calling thread.
std::size_t own_stack_bytes();

}  // namespace kiln::detail
