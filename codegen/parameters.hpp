// Chooses the parameters that a program's hooks add to its kernels, and prints their macros.
#pragma once

#include <string>
#include <vector>

#include "codegen/function.hpp"
#include "codegen/program.hpp"

namespace kiln::detail {

/// Lists what the hooks need, and moves the scalars into a buffer if there is no room for them.
void choose_parameters(const std::vector<HookCode>& hooks, const Recording& recording,
                       const Target& target, PrintedProgram& program);

/// An input that is updated in place goes by its output's parameters, which makes a launch cheaper.
/// Returns the macros that rename it.
std::string merge_aliases(std::vector<Binding>& parameters, Symbols& symbols);

/// Defines `KILN_PARAMS` and `KILN_ARGS`.
std::string parameter_macros(const std::vector<Binding>& parameters, const SkeletonText& skeleton,
                             Symbols& symbols);

/// Defines `KILN_INPUTS(visit)`, which names the start of each buffer that hooks read at their
/// index.
std::string inputs_macro(const PrintedProgram& program, Symbols& symbols);

/// The declarations of the local arrays that are no parameters, as the lines of a macro.
std::string local_arrays(const std::vector<HookCode>& hooks, Symbols& symbols);

/// Defines `KILN_UNPACK`, which declares the parameters as variables. The skeleton gives their
/// values, by `SLOT_BITS(slot)`, `ELEMENTS_OF(resource)` and `HIDDEN_ZERO`. No hook may ask for a
/// resource's count.
std::string unpack_macro(const std::vector<Binding>& parameters, Symbols& symbols);

}  // namespace kiln::detail
