// Lowers and prints the program of a skeleton. None of it needs a device.
#pragma once

#include "engine/skeleton.hpp"
#include "engine/stack.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// All that an executor adds to a program's text.
struct Dialect {
  const DeviceTraits& device;
  bool checked = false;
  Executor::Math math = Executor::Math::exact;
};

inline Dialect dialect_of(const Executor& executor) {
  return {traits_of(executor), executor.checked(), executor.math()};
}

/// What is kept of a printed program: how to bind it, and the form that it was given.
struct Variant : SkeletonForm {
  PrintedProgram layout;
  bool better_form = false;  ///< What `Skeleton::adapt` returned.
  std::shared_ptr<const void> user_notes;
  StackUse stack;  ///< All zero if the driver looks after that.
};

Target target_of(const Dialect& dialect);

/// The general program.
LoweredProgram lower_for(const Dialect& dialect, const Recording& recording);

/// Lets `skeleton` adapt its form, and prints that. The result's `notes` are a `Variant`.
ProgramSource print_for(const Dialect& dialect, LoweredProgram& lowered, Skeleton skeleton);

}  // namespace kiln::detail
