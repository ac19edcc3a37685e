// What the copies of a kernel share: its name and the objects that are bound to it.
#pragma once

#include <kiln/ocl/program.hpp>
#include <kiln/ocl/queue.hpp>
#include <variant>

namespace kiln::ocl::detail {

/// OpenCL does not keep a kernel's arguments alive, so this does.
struct KernelState {
  using Held = std::variant<std::monostate, Memory, Sampler, Queue, SvmMemory>;

  std::string name;
  std::string subject;  ///< "the kernel <name>", for errors.
  Program program;      ///< Empty for an adopted kernel.
  std::vector<Held> arguments;
  std::vector<SvmMemory> indirect;
  bool saw_svm = false;  ///< Spares every other launch the search for shared memory.

  /// Tells all bound shared memory that `queue` is about to use it.
  void use_svm_on(_cl_command_queue* queue) const;
};

}  // namespace kiln::ocl::detail
