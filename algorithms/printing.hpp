// Lowers and prints the program of a skeleton for an executor.
#pragma once

#include "algorithms/skeleton.hpp"

namespace kiln::detail {

Target target_of(const Executor& executor);

/// The general program.
LoweredProgram lower_for(const Executor& executor, const Recording& recording);

/// Lets `skeleton` adapt its form, and prints that. The result's `notes` are a `Variant`.
ProgramSource print_for(const Executor& executor, LoweredProgram& lowered, Skeleton skeleton);

}  // namespace kiln::detail
