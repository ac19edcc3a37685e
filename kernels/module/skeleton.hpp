// One call of a module's kernel that takes hooks.
#pragma once

#include "kernels/module/call.hpp"

namespace kiln::detail {

/// Traces the hooks among `arguments`, builds the module behind them, and calls `kernel` on the
/// other arguments. `chosen` is as for `executor_for_call`.
void call_skeleton(const Executor* chosen, const ModuleState& module, const std::string& kernel,
                   const Grid& grid, std::span<const KernelArgument> arguments, CallSite site);

}  // namespace kiln::detail
