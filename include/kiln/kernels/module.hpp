// Raw OpenCL C: modules, and their kernels called with checked arguments.
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <kiln/core/call_site.hpp>
#include <kiln/kernels/kernel_argument.hpp>
#include <kiln/kernels/mixing.hpp>

namespace kiln {

/// A macro for a module's source: `{"RADIUS", "3"}`, `{"RADIUS", 3}`, `{"SQUARE(x)", "(x * x)"}`.
struct Define {
  Define(std::string macro, std::string text = "1")
      : name(std::move(macro)), value(std::move(text)) {}
  template <std::integral I>
  Define(std::string macro, I number) : Define(std::move(macro), std::to_string(+number)) {}

  std::string name;
  std::string value;
};

/// What a module takes besides its source.
struct ModuleOptions {
  std::vector<Define> defines = {};
  /// Searched in order, after the including file's own folder.
  std::vector<std::string> include_dirs = {};
  /// Structs and lambdas for the source to use: see `export_type` and `export_function`.
  std::vector<ExportedType> types = {};
  std::vector<ExportedFunction> functions = {};
  /// For the driver's compiler, such as "-cl-std=CL2.0".
  std::string build_options = {};
};

/// A kernel of a module. Any thread may call it.
class Kernel {
 public:
  /// Queues the kernel on the executor of its buffers, or on the default if it has none. Throws
  /// `UsageError`, before anything is written, unless the arguments fit its parameters.
  template <class... Args>
  void operator()(const Grid& grid, const Args&... arguments) const {
    launch(nullptr, grid, {detail::kernel_argument(arguments)...});
  }

  /// The same on `executor`, for a kernel that takes no buffer.
  template <class... Args>
  void operator()(const Executor& executor, const Grid& grid, const Args&... arguments) const {
    launch(&executor, grid, {detail::kernel_argument(arguments)...});
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  friend class Module;
  Kernel(std::shared_ptr<const detail::ModuleState> module, std::string name, detail::CallSite site)
      : module_(std::move(module)), name_(std::move(name)), site_(site) {}

  void launch(const Executor* executor, const Grid& grid,
              std::initializer_list<detail::KernelArgument> arguments) const;

  std::shared_ptr<const detail::ModuleState> module_;
  std::string name_;
  detail::CallSite site_;
};

/// OpenCL C with its includes, read once and built for each executor on first use. Copies share it.
class Module {
 public:
  /// Throws `UsageError` if the file cannot be read, and `BuildError` if an include is missing.
  [[nodiscard]] static Module from_file(const std::string& path, const ModuleOptions& options = {});
  /// A file that CMake's `kiln_embed_cl` put into the program, as its includes must be too.
  [[nodiscard]] static Module from_embedded(const std::string& name,
                                            const ModuleOptions& options = {});
  /// Messages call the text "<source>". Its quoted includes start from the working directory.
  [[nodiscard]] static Module from_source(std::string_view text, const ModuleOptions& options = {});

  /// The name is looked up when the kernel is called.
  [[nodiscard]] Kernel kernel(std::string name, detail::CallSite site = {}) const {
    return {state_, std::move(name), site};
  }

  /// A function of the module, to call in lambdas and expressions. If the module declares it with
  /// other types, the kernel that calls it throws `BuildError`.
  template <class Signature>
  [[nodiscard]] ModuleFunction<Signature> function(const std::string& name) const {
    return ModuleFunction<Signature>(
        detail::import_function(*state_, name, detail::MixedSignature<Signature>::types()));
  }

  /// Builds now rather than on first use. Throws `BuildError`, with the user's file and line.
  void build(const Executor& executor = default_executor(), detail::CallSite site = {}) const;

  /// Builds the module and lists its kernels, in alphabetical order.
  [[nodiscard]] std::vector<std::string> kernel_names(const Executor& executor = default_executor(),
                                                      detail::CallSite site = {}) const;

  /// The text that the driver is given.
  [[nodiscard]] const std::string& source() const;

 private:
  explicit Module(std::shared_ptr<const detail::ModuleState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::ModuleState> state_;
};

}  // namespace kiln
