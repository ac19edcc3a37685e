// What a module's kernels take: the driver's signatures, with their type names resolved.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <kiln/core/type.hpp>

#include "kernels/module/state.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// The type of a value, or of what a pointer points to.
struct DeviceType {
  enum class Form {
    unknown,  ///< `void`, or a type that the compiler would not describe: anything fits.
    number,   ///< A scalar or a vector.
    record,   ///< A struct, union or array.
  };

  Form form = Form::unknown;
  Kind kind = Kind::u8;
  std::size_t lanes = 1;
  std::size_t size = 0;
  const Type* exported = nullptr;  ///< The host type that a record was printed from, if any.
};

struct KernelParameter {
  enum class Role { undescribed, value, memory, local, image, sampler };

  Role role = Role::undescribed;
  DeviceType type;
  bool reads = false;  ///< Whether its declaration says that the kernel reads through it.
  bool writes = true;  ///< Whether its declaration lets the kernel write through it.
  std::string type_name;
  std::string declaration;  ///< For messages: "global const float* in".
};

struct KernelParameters {
  std::string name;
  std::vector<KernelParameter> parameters;
};

/// Drivers report a typedef by its own name, and which type that is may depend on their macros. So
/// if there is any, this builds the module once more with a small kernel that describes them.
std::vector<KernelParameters> describe_kernels(const Executor& executor, const ModuleState& module,
                                               const BuiltProgram& program);

/// The kernels of one program, described when they are first asked for. Any thread may use it.
class KernelList {
 public:
  /// `describe` is called unless an earlier one has returned.
  const std::vector<KernelParameters>& all(
      FunctionRef<std::vector<KernelParameters>()> describe) const;

 private:
  mutable std::mutex mutex_;
  mutable std::optional<std::vector<KernelParameters>> kernels_;
};

/// In alphabetical order.
std::vector<std::string> names_of(const std::vector<KernelParameters>& kernels);

/// Throws a `UsageError` that lists the kernels of `module` if there is none of that name.
const KernelParameters& kernel_named(const std::vector<KernelParameters>& kernels,
                                     std::string_view name, const ModuleState& module);

}  // namespace kiln::detail
