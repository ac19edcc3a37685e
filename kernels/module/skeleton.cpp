// Makes a skeleton of a user's module.
//
// Hooks are traced under reserved names. The user's names are defined only after the primitives,
// so that a hook called `min` changes nothing in those.
#include "kernels/module/skeleton.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "engine/primitives/primitives.hpp"
#include "engine/skeleton_program.hpp"
#include "kernels/module/lines.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_hooks = 32;
constexpr std::size_t max_hook_name = 64;

// The reserved names of the hook at one position. A trace keeps only views of them.
struct ReservedNames {
  std::string function, size, type;
};

const ReservedNames& reserved_names(std::size_t position) {
  static const auto all = [] {
    std::array<ReservedNames, max_hooks> names;
    for (std::size_t k = 0; k < names.size(); ++k) {
      names[k] = {fmt::format("kiln_hook{}", k), fmt::format("kiln_size{}", k),
                  fmt::format("kiln_type{}", k)};
    }
    return names;
  }();
  return all[position];
}

const Type* type_of_hook(const AnyHook& hook) {
  return hook.range ? &hook.range->type() : hook.function->result();
}

std::size_t arity_of(const AnyHook& hook) {
  if (hook.range) return hook.stores ? 2 : 1;
  return hook.function->parameters().size();
}

bool is_operator(const AnyHook& hook) {
  return hook.function && arity_of(hook) == 2 &&
         std::ranges::count(hook.function->parameters(), hook.function->result()) == 2;
}

void check_hook_names(std::span<const AnyHook> hooks, const ModuleState& module) {
  if (hooks.size() > max_hooks) {
    throw UsageError(
        fmt::format("A kernel takes at most {} hooks, but was given {}.", max_hooks, hooks.size()));
  }
  for (const AnyHook& hook : hooks) {
    const std::string_view name = hook.name;
    if (!is_identifier(name) || name.size() > max_hook_name || name.starts_with("kiln_") ||
        name.starts_with("KILN_")) {
      throw UsageError(
          fmt::format("{} cannot name a hook: use an identifier of up to {} characters that does "
                      "not start with kiln_.",
                      string_literal(name), max_hook_name));
    }
    if (std::ranges::count(hooks, name, &AnyHook::name) > 1) {
      throw UsageError(fmt::format("Two hooks are named '{}'. Rename one of them.", name));
    }
    if (std::ranges::binary_search(module.macros, name)) {
      throw UsageError(fmt::format(
          "In '{}', '{}' names both a macro and a hook. Rename one of them.", module.name, name));
    }
  }
}

// A kernel may pass any index, so it is a plain number, which checked mode tests.
void trace_range(Trace& trace, const ReservedNames& names, const AnyRange& range, bool stores) {
  const Type* const parameters[] = {&type_of<std::int64_t>(), &range.type()};
  const auto access = [&](Leaves arguments, std::span<Term> element) {
    const auto i = from_term<IndexValue>(arguments[0]);
    if (stores) return range.store(i, arguments.subspan(1));
    range.load(i, element);
  };
  trace_hook(trace, names.function,
             AnyFunction::on_leaves(stores ? nullptr : &range.type(),
                                    std::span(parameters).first(stores ? 2 : 1), access));
  const auto size = static_cast<std::int64_t>(range.size());
  trace_value(trace, names.size, type_of<std::int64_t>(), &size);
}

// The primitives, the names of the hooks, and the module.
class ModuleSource final : public UserSource {
 public:
  ModuleSource(const ModuleState& module, const std::string& kernel, std::span<const AnyHook> hooks,
               std::size_t most_items)
      : module_(module),
        kernel_(kernel),
        hooks_(hooks),
        most_items_(most_items),
        key_(fmt::format("{} {} {}", most_items, kernel.size(), kernel)) {
    // The rest follows from the trace.
    for (const AnyHook& hook : hooks) (key_ += ' ') += hook.name;
    (key_ += '\n') += module.key;
  }

  [[nodiscard]] std::string_view key() const override { return key_; }
  [[nodiscard]] std::string_view options() const override { return module_.options; }
  [[nodiscard]] std::shared_ptr<const void> make_notes() const override {
    return std::make_shared<KernelList>();
  }

  [[nodiscard]] std::string text() const override {
    std::string text = fmt::format(
        "{}#undef KILN_GROUP_SCRATCH\n#define KILN_GROUP_SCRATCH KILN_SCRATCH_FOR({})\n",
        warps_text(), most_items_);
    std::string names;
    if (is_identifier(kernel_)) names = fmt::format("#define KILN_KERNEL_{} 1\n", kernel_);
    for (std::size_t k = 0; k < hooks_.size(); ++k) {
      const AnyHook& hook = hooks_[k];
      const ReservedNames& reserved = reserved_names(k);
      if (is_operator(hook)) {
        text += collectives_text(
            {reserved.type, reserved.function + "(a, b)", fmt::format("_{}", hook.name)});
      }
      std::vector<std::string> parameters(arity_of(hook));
      for (std::size_t p = 0; p < parameters.size(); ++p) parameters[p] = fmt::format("x{}", p);
      names += fmt::format("#undef {0}\n#define {0}({1}) {2}({1})\n", hook.name,
                           fmt::join(parameters, ", "), reserved.function);
      if (hook.range) names += fmt::format("#define {}_size {}()\n", hook.name, reserved.size);
      if (type_of_hook(hook) != nullptr)
        names += fmt::format("typedef {} {}_type;\n", reserved.type, hook.name);
    }
    return text + line_directive(1, "<hooks from C++>") + names + module_.text;
  }

 private:
  const ModuleState& module_;
  const std::string& kernel_;
  std::span<const AnyHook> hooks_;
  std::size_t most_items_;
  std::string key_;
};

// The parameters of each kernel, without those of its hooks.
std::vector<KernelParameters> describe_skeleton(const Executor& executor, const ModuleState& module,
                                                const std::string& kernel,
                                                const SkeletonProgram& program) {
  ModuleState whole = module;
  whole.text = source_text(program.built());
  whole.key = fmt::format("skeleton {} {}", digest_of({whole.text}).hex(), module.options);
  std::vector<KernelParameters> kernels = describe_kernels(executor, whole, program.built());
  const auto own = std::ranges::find(kernels, kernel, &KernelParameters::name);
  if (own == kernels.end()) return kernels;
  const auto is_generated = [](const KernelParameter& parameter) {
    return parameter.role == KernelParameter::Role::undescribed ||
           parameter.declaration.find(" kiln_") != std::string::npos;
  };
  std::vector<KernelParameter>& parameters = own->parameters;
  const auto generated = static_cast<std::ptrdiff_t>(program.hook_parameters());
  if (std::ssize(parameters) < generated ||
      !std::all_of(parameters.begin(), parameters.begin() + generated, is_generated)) {
    throw UsageError(
        fmt::format("The kernel {} was given hooks, so its parameters must start with KILN_PARAMS, "
                    "as in {}(KILN_PARAMS long n).",
                    kernel, kernel));
  }
  parameters.erase(parameters.begin(), parameters.begin() + generated);
  return kernels;
}

}  // namespace

void call_skeleton(const Executor* chosen, const ModuleState& module, const std::string& kernel,
                   const Grid& grid, std::span<const KernelArgument> arguments, CallSite site) {
  SmallVector<AnyHook, 4> hooks;
  SmallVector<KernelArgument, 8> own;
  for (const KernelArgument& argument : arguments) {
    if (argument.form == KernelArgument::Form::hook) {
      hooks.push_back(argument.hook(argument.object));
    } else {
      own.push_back(argument);
    }
  }
  check_hook_names({hooks.data(), hooks.size()}, module);

  Trace trace;
  Skeleton skeleton = {.name = module.name, .sources = {}, .may_overlap = true, .site = site};
  for (std::size_t k = 0; k < hooks.size(); ++k) {
    const AnyHook& hook = hooks[k];
    const ReservedNames& names = reserved_names(k);
    skeleton.hooks.insert(skeleton.hooks.end(), {names.function.c_str(), names.size.c_str()});
    if (const Type* type = type_of_hook(hook)) skeleton.types.push_back({names.type, type});
    if (hook.range) {
      trace_range(trace, names, *hook.range, hook.stores);
    } else {
      trace_hook(trace, names.function, *hook.function);
    }
  }
  const Executor* const of_hooks = find_executor(trace);
  if (chosen != nullptr && of_hooks != nullptr && *chosen != *of_hooks) {
    throw UsageError(
        fmt::format("A hook of the kernel {} holds a buffer of another executor. Bring it over "
                    "with kiln::copy.",
                    kernel));
  }
  const Executor executor =
      executor_for_call(of_hooks != nullptr ? of_hooks : chosen, kernel, arguments);

  const std::size_t most_items = traits_of(executor).max_group_size;
  const auto [x, y, z] = grid.group();
  const ModuleSource source(
      module, kernel, {hooks.data(), hooks.size()},
      grid.has_group() ? std::clamp<std::size_t>(x * y * z, 1, most_items) : most_items);
  skeleton.user_source = &source;
  SkeletonProgram program(executor, trace, skeleton);
  const auto& kernels = static_cast<const KernelList*>(program.user_notes())->all([&] {
    return describe_skeleton(executor, module, kernel, program);
  });
  call_kernel(executor, program.built(), kernel_named(kernels, kernel, module), grid,
              {own.data(), own.size()}, [&](const Launch& launch, std::span<const Argument> bound) {
                program.launch(launch, bound);
              });
}

}  // namespace kiln::detail
