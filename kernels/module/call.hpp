// One call of a raw kernel.
#pragma once

#include <span>

#include <kiln/kernels/kernel_argument.hpp>

#include "kernels/module/parameters.hpp"

namespace kiln::detail {

/// The executor that the buffers share, which must be `chosen` if that is given.
const Executor& executor_for_call(const Executor* chosen, std::string_view kernel,
                                  std::span<const KernelArgument> arguments);

using Enqueue = FunctionRef<void(const Launch&, std::span<const Argument>)>;

/// Checks every argument, then binds them and has the kernel queued. None is a hook.
void call_kernel(const Executor& executor, BuiltProgram& program, const KernelParameters& kernel,
                 const Grid& grid, std::span<const KernelArgument> arguments, Enqueue queue);

}  // namespace kiln::detail
