// Makes modules, builds them, and finds their kernels.
#include <kiln/kernels/module.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include <kiln/core/error.hpp>

#include "engine/skeleton_program.hpp"
#include "kernels/module/call.hpp"
#include "kernels/module/includes.hpp"
#include "kernels/module/mixing.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln {
namespace detail {
namespace {

std::shared_ptr<const ModuleState> make_module(std::string name, std::string bytes,
                                               const SourceFiles& files,
                                               const ModuleOptions& options) {
  RootSource root = {
      std::move(name), std::move(bytes), {}, options.include_dirs, options.build_options};
  for (const Define& define : options.defines) root.defines.emplace_back(define.name, define.value);
  JoinedSource joined = join_includes(root, files);

  auto module = std::make_shared<ModuleState>();
  module->name = std::move(root.name);
  module->text = std::move(joined.text);
  module->options = options.build_options;
  module->macros = std::move(joined.macros);
  add_exports(*module, options);
  module->digest = digest_of({module->text}).hex();
  module->key = fmt::format("module {} {}", module->digest, module->options);
  return module;
}

// A module on one executor. Its kernels' parameters live in the program cache, beside the program.
class BuiltModule {
 public:
  BuiltModule(const Executor& executor, const ModuleState& module, CallSite site)
      : cached_(find_program(
            executor, std::as_bytes(std::span(module.key)),
            [&] {
              return ProgramSource{module.name, module.text, module.options, true,
                                   std::make_shared<Notes>()};
            },
            site)) {
    const auto& notes = *static_cast<const Notes*>(cached_.notes.get());
    const std::scoped_lock lock(notes.mutex);
    if (!notes.kernels) notes.kernels = describe_kernels(executor, module, program());
    kernels_ = &*notes.kernels;
  }

  [[nodiscard]] BuiltProgram& program() const { return *cached_.program; }

  [[nodiscard]] const KernelParameters* find(std::string_view name) const {
    const auto found = std::find_if(kernels_->begin(), kernels_->end(),
                                    [&](const auto& kernel) { return kernel.name == name; });
    return found == kernels_->end() ? nullptr : &*found;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const KernelParameters& kernel : *kernels_) names.push_back(kernel.name);
    std::sort(names.begin(), names.end());
    return names;
  }

 private:
  struct Notes {
    mutable std::mutex mutex;
    mutable std::optional<std::vector<KernelParameters>> kernels;
  };

  CachedProgram cached_;
  const std::vector<KernelParameters>* kernels_ = nullptr;
};

}  // namespace

std::string text_without_macros(const ModuleState& module) {
  std::string before;
  std::string after;
  for (const std::string& macro : module.macros) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  return before + module.text + after;
}

}  // namespace detail

Module Module::from_file(const std::string& path, const ModuleOptions& options) {
  const detail::SourceFiles& files = detail::files_on_disk();
  return Module(detail::make_module(path, files.read(path), files, options));
}

Module Module::from_embedded(const std::string& name, const ModuleOptions& options) {
  const detail::SourceFiles& files = detail::files_in_program();
  return Module(detail::make_module(name, files.read(name), files, options));
}

Module Module::from_source(std::string_view text, const ModuleOptions& options) {
  return Module(
      detail::make_module("<source>", std::string(text), detail::files_on_disk(), options));
}

void Module::build(const Executor& executor, detail::CallSite site) const {
  const detail::BuiltModule built(executor, *state_, site);
}

std::vector<std::string> Module::kernel_names(const Executor& executor,
                                              detail::CallSite site) const {
  return detail::BuiltModule(executor, *state_, site).names();
}

const std::string& Module::source() const { return state_->text; }

void Kernel::launch(const Executor* chosen, const Grid& grid,
                    std::initializer_list<detail::KernelArgument> arguments) const {
  const Executor& executor = detail::executor_for_call(chosen, name_, arguments);
  const detail::BuiltModule built(executor, *module_, site_);
  const detail::KernelParameters* const kernel = built.find(name_);
  if (kernel == nullptr) {
    throw UsageError(fmt::format("'{}' has no kernel named '{}'. Its kernels are: [{}].",
                                 module_->name, name_, fmt::join(built.names(), ", ")));
  }
  detail::note_source(built.program());
  detail::call_kernel(executor, built.program(), *kernel, grid, arguments, site_);
}

}  // namespace kiln
