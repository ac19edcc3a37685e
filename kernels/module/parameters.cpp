// Turns the driver's signatures into what arguments are checked against.
#include "kernels/module/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>

#include <embedded/kernels/module/describe.hpp>
#include <kiln/core/error.hpp>
#include <kiln/ocl/enums.hpp>

#include "kernels/module/lines.hpp"

namespace kiln::detail {
namespace {

using ParameterRole = KernelParameter::Role;
using ocl::AccessQualifier;
using ocl::AddressSpace;

static_assert(static_cast<int>(Kind::f64) == 11, "describe.cl numbers the kinds");

DeviceType number_type(Kind kind, std::size_t lanes) {
  return {DeviceType::Form::number, kind, lanes, size_of(kind) * (lanes == 3 ? 4 : lanes)};
}

// The type of a parameter whose name is OpenCL C's own.
std::optional<DeviceType> builtin_type(std::string_view name) {
  if (name.ends_with('*')) name.remove_suffix(1);
  if (name.starts_with("atomic_")) name.remove_prefix(std::string_view("atomic_").size());
  if (name == "void") return DeviceType{};
  for (int k = 0; k <= static_cast<int>(Kind::f64); ++k) {
    const auto kind = static_cast<Kind>(k);
    if (!name.starts_with(name_of(kind))) continue;
    const std::string_view suffix = name.substr(name_of(kind).size());
    if (suffix.empty()) return number_type(kind, 1);
    for (const std::size_t lanes : {2, 3, 4, 8, 16}) {
      if (suffix == std::to_string(lanes)) return number_type(kind, lanes);
    }
  }
  return std::nullopt;
}

std::optional<DeviceType> exported_type(std::string_view name, const ModuleState& module) {
  if (name.ends_with('*')) name.remove_suffix(1);
  if (name.starts_with("struct ")) name.remove_prefix(std::string_view("struct ").size());
  for (const Type* record : module.records) {
    if (record->name != name) continue;
    return DeviceType{.form = DeviceType::Form::record, .size = record->size, .exported = record};
  }
  return std::nullopt;
}

KernelParameter classify(const Parameter& reported) {
  const auto space = static_cast<AddressSpace>(reported.address);
  const auto access = static_cast<AccessQualifier>(reported.access);
  const bool is_const =
      (reported.qualifiers & static_cast<std::uint64_t>(ocl::TypeQualifiers::is_const)) != 0;

  KernelParameter parameter;
  parameter.type_name = reported.type_name;
  std::string_view prefix;
  if (access != AccessQualifier::none) {
    parameter.role = ParameterRole::image;
    parameter.reads = access != AccessQualifier::write_only;
    parameter.writes = access != AccessQualifier::read_only;
    prefix = !parameter.writes ? "read_only " : parameter.reads ? "read_write " : "write_only ";
  } else if (space == AddressSpace::private_memory) {
    parameter.role =
        reported.type_name == "sampler_t" ? ParameterRole::sampler : ParameterRole::value;
  } else if (space == AddressSpace::local) {
    parameter.role = ParameterRole::local;
    prefix = "local ";
  } else {
    parameter.role = ParameterRole::memory;
    parameter.reads = space == AddressSpace::constant || is_const;
    parameter.writes = !parameter.reads;
    prefix = space == AddressSpace::constant ? "constant " : is_const ? "global const " : "global ";
  }
  parameter.declaration = fmt::format("{}{} {}", prefix, reported.type_name, reported.name);
  return parameter;
}

// Builds a variant of the module that tells more about it. The module itself is sound, so if this
// fails the result is empty, and what it would have told stays unknown rather than refused.
CachedProgram build_probe(const Executor& executor, const ModuleState& module,
                          std::string_view subject, bool keep_signatures,
                          FunctionRef<std::string()> print) {
  const std::string key = fmt::format("{} of {}", subject, module.key);
  try {
    return find_program(executor, std::as_bytes(std::span(key)), [&] {
      return ProgramSource{fmt::format("{} ({})", module.name, subject), print(), module.options,
                           keep_signatures};
    });
  } catch (const BuildError&) {
    return {};
  }
}

// NVIDIA's driver describes no kernel of a program in which one has no parameters. So the module is
// built once more, with a parameter for each of those.
std::vector<KernelSignature> described_signatures(const Executor& executor,
                                                  const ModuleState& module,
                                                  const BuiltProgram& program) {
  std::vector<KernelSignature> found = signatures(program);
  std::string padding;
  for (const KernelSignature& signature : found) {
    if (!signature.parameters.empty()) continue;
    padding += fmt::format("#define {0}(kiln_none) {0}(int kiln_unused)\n", signature.name);
  }
  if (padding.empty() || std::ranges::all_of(found, &KernelSignature::described)) return found;

  const CachedProgram padded =
      build_probe(executor, module, "signatures", true, [&] { return padding + module.text; });
  if (!padded.program) return found;
  for (const KernelSignature& described : signatures(*padded.program)) {
    const auto same = std::ranges::find(found, described.name, &KernelSignature::name);
    if (same != found.end() && !same->parameters.empty()) *same = described;
  }
  return found;
}

// The parameters that each type expression stands for.
using Unresolved = std::map<std::string, std::vector<KernelParameter*>>;

void resolve(const Executor& executor, const ModuleState& module, const Unresolved& types) {
  const CachedProgram probe = build_probe(executor, module, "types", false, [&] {
    // A driver reports names after macros have been replaced.
    std::string text = text_without_macros(module) + line_directive(1, "<describe>");
    text += "#define KILN_DESCRIPTIONS";
    std::size_t i = 0;
    for (const auto& [type, users] : types) {
      text += fmt::format(" KILN_DESCRIBE({}, __typeof__({}))", i++, type);
    }
    return fmt::format("{}\n{}", text, embedded::module_describe);
  });
  if (!probe.program) return;

  std::vector<std::uint32_t> answers(2 * types.size());
  const std::size_t bytes = answers.size() * sizeof answers[0];
  const StorageHandle out = allocate(executor, bytes);
  const Argument argument = {.memory = out.get()};
  enqueue(executor, *probe.program, {.kernel = "kiln_describe"}, {&argument, 1});
  read_bytes(*out, 0, answers.data(), bytes);

  const std::uint32_t* answer = answers.data();
  for (const auto& [type, users] : types) {
    const DeviceType found = answer[1] != 0
                                 ? number_type(static_cast<Kind>(answer[1] % 256), answer[1] / 256)
                                 : DeviceType{.form = DeviceType::Form::record, .size = answer[0]};
    for (KernelParameter* parameter : users) parameter->type = found;
    answer += 2;
  }
}

}  // namespace

std::vector<KernelParameters> describe_kernels(const Executor& executor, const ModuleState& module,
                                               const BuiltProgram& program) {
  std::vector<KernelParameters> kernels;
  for (const KernelSignature& signature : described_signatures(executor, module, program)) {
    auto& kernel = kernels.emplace_back(KernelParameters{signature.name, {}});
    for (const Parameter& reported : signature.parameters) {
      kernel.parameters.push_back(signature.described ? classify(reported) : KernelParameter{});
    }
  }

  Unresolved unresolved;
  for (KernelParameters& kernel : kernels) {
    for (KernelParameter& parameter : kernel.parameters) {
      const bool pointer =
          parameter.role == ParameterRole::memory || parameter.role == ParameterRole::local;
      if (!pointer && parameter.role != ParameterRole::value) continue;
      const std::string& name = parameter.type_name;
      if (const auto type = builtin_type(name)) {
        parameter.type = *type;
      } else if (const auto record = exported_type(name, module)) {
        parameter.type = *record;
      } else {
        unresolved[pointer ? fmt::format("*({})0", name) : name].push_back(&parameter);
      }
    }
  }
  if (!unresolved.empty()) resolve(executor, module, unresolved);
  return kernels;
}

const std::vector<KernelParameters>& KernelList::all(
    FunctionRef<std::vector<KernelParameters>()> describe) const {
  const std::scoped_lock lock(mutex_);
  if (!kernels_) kernels_ = describe();
  return *kernels_;
}

std::vector<std::string> names_of(const std::vector<KernelParameters>& kernels) {
  std::vector<std::string> names(kernels.size());
  std::ranges::transform(kernels, names.begin(), &KernelParameters::name);
  std::ranges::sort(names);
  return names;
}

const KernelParameters& kernel_named(const std::vector<KernelParameters>& kernels,
                                     std::string_view name, const ModuleState& module) {
  const auto found = std::ranges::find(kernels, name, &KernelParameters::name);
  if (found != kernels.end()) return *found;
  throw UsageError(fmt::format("'{}' has no kernel named '{}'. Its kernels are: [{}].", module.name,
                               name, fmt::join(names_of(kernels), ", ")));
}

}  // namespace kiln::detail
