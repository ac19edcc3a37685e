// The part of a module's text that comes from C++.
#pragma once

#include <kiln/kernels/module.hpp>

#include "kernels/module/state.hpp"

namespace kiln::detail {

/// Puts the exported types and functions in front of the module's text. Throws `UsageError` if two
/// of them, or one of them and a macro, share a name.
void add_exports(ModuleState& module, const ModuleOptions& options);

}  // namespace kiln::detail
