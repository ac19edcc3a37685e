// Makes modules, builds them, and finds their kernels.
#include <kiln/kernels/module.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "engine/skeleton_program.hpp"
#include "kernels/module/call.hpp"
#include "kernels/module/includes.hpp"
#include "kernels/module/mixing.hpp"
#include "kernels/module/skeleton.hpp"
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
struct BuiltModule {
  BuiltModule(const Executor& executor, const ModuleState& module, CallSite site)
      : cached(find_program(
            executor, std::as_bytes(std::span(module.key)),
            [&] {
              return ProgramSource{module.name, module.text, module.options, true,
                                   std::make_shared<KernelList>()};
            },
            site)),
        kernels(static_cast<const KernelList*>(cached.notes.get())->all([&] {
          return describe_kernels(executor, module, *cached.program);
        })) {}

  CachedProgram cached;
  const std::vector<KernelParameters>& kernels;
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
  return names_of(detail::BuiltModule(executor, *state_, site).kernels);
}

const std::string& Module::source() const { return state_->text; }

void Kernel::launch(const Executor* chosen, const Grid& grid,
                    std::initializer_list<detail::KernelArgument> arguments) const {
  using detail::KernelArgument;
  if (std::ranges::count(arguments, KernelArgument::Form::hook, &KernelArgument::form) != 0) {
    return detail::call_skeleton(chosen, *module_, name_, grid, arguments, site_);
  }
  const Executor& executor = detail::executor_for_call(chosen, name_, arguments);
  const detail::BuiltModule built(executor, *module_, site_);
  detail::BuiltProgram& program = *built.cached.program;
  const detail::KernelParameters& kernel = kernel_named(built.kernels, name_, *module_);
  detail::note_source(detail::source_text(program));
  const auto queue = [&](detail::Launch launch, std::span<const detail::Argument> bound) {
    launch.site = site_;
    enqueue(executor, program, launch, bound);
  };
  detail::call_kernel(executor, program, kernel, grid, arguments, queue);
}

}  // namespace kiln
