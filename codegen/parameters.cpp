// Chooses and declares the parameters of generated kernels.
#include "codegen/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include <kiln/core/error.hpp>

#include "codegen/literal.hpp"

namespace kiln::detail {
namespace {

// Room kept for a skeleton's own parameters.
constexpr std::size_t skeleton_parameter_bytes = 128;

// A local array of a known size is declared in the kernel, where the compiler sees its alignment.
bool is_local_array(Binding binding, const Recording& recording) {
  if (binding.what != Binding::What::resource) return false;
  const Resource& r = recording.resources[binding.number];
  return r.space == Resource::Space::local && r.count != Resource::per_item;
}

// `restrict` lets a driver share and reorder the loads of neighbouring elements across stores.
std::string parameter_declaration(Binding binding, const SkeletonText& skeleton, Symbols& symbols) {
  std::string text = symbols.declaration(binding);
  const bool packed = skeleton.pack > 1;
  if (!skeleton.writes_through_hooks || binding.what != Binding::What::resource) return text;
  const Resource& r = symbols.recording.resources[binding.number];
  const bool constant =
      r.space == Resource::Space::global && !r.changes && (r.irregular || !packed);
  return constant ? text.insert(text.rfind(' '), " restrict") : text;
}

}  // namespace

std::string local_arrays(const std::vector<HookCode>& hooks, Symbols& symbols) {
  std::string text;
  for (const HookCode& hook : hooks) {
    for (const Binding binding : hook.bindings) {
      if (!is_local_array(binding, symbols.recording)) continue;
      const Resource& r = symbols.recording.resources[binding.number];
      text += fmt::format(" \\\n  local {} {}[{}] __attribute__((aligned({})));",
                          symbols.types.name(*r.type), symbols.name(binding), r.count,
                          std::max<std::size_t>(r.type->align, 16));
    }
  }
  return text;
}

void choose_parameters(const std::vector<HookCode>& hooks, const Recording& recording,
                       const Target& target, PrintedProgram& program) {
  std::set<Binding> seen;
  for (const HookCode& hook : hooks) {
    for (const Binding binding : hook.bindings) {
      if (is_local_array(binding, recording) || binding.what == Binding::What::tally) continue;
      if (seen.insert(binding).second) program.parameters.push_back(binding);
    }
  }
  // With padding, no parameter takes more than eight bytes.
  const std::size_t room = (target.max_parameter_bytes - skeleton_parameter_bytes) / 8;
  if (program.parameters.size() <= room || recording.unpacks) return;
  std::ranges::copy_if(seen, std::back_inserter(program.spilled), &Binding::is_scalar);
  std::erase_if(program.parameters, [](Binding binding) {
    return binding.is_scalar() || binding.what == Binding::What::spill;
  });
  if (program.parameters.size() >= room) {
    throw UnsupportedError(fmt::format(
        "This kernel uses {} buffers. The {} bytes of kernel arguments that {} allows "
        "(CL_DEVICE_MAX_PARAMETER_SIZE) are enough for {}. Split the work into several calls.",
        program.parameters.size(), target.max_parameter_bytes, target.device_name, room - 1));
  }
  program.parameters.push_back({Binding::What::spill});
}

std::string parameter_macros(const std::vector<Binding>& parameters, const SkeletonText& skeleton,
                             Symbols& symbols) {
  std::string declared = "#define KILN_PARAMS";
  std::string passed = "#define KILN_ARGS";
  for (const Binding binding : parameters) {
    const bool same_line = binding.what == Binding::What::offset;
    declared += fmt::format("{}{},", same_line ? " " : " \\\n  ",
                            parameter_declaration(binding, skeleton, symbols));
    passed += fmt::format(" {},", symbols.name(binding));
  }
  return declared + "\n" + passed + "\n";
}

std::string unpack_macro(const std::vector<Binding>& parameters, Symbols& symbols) {
  std::string macro = "#define KILN_UNPACK";
  for (const Binding binding : parameters) {
    const Kind kind = kind_of_scalar(binding, symbols.recording);
    std::string value = "0";
    if (binding.what == Binding::What::slot) {
      value = fmt::format("as_{}(({})SLOT_BITS({}))", memory_type(kind), bits_type(kind),
                          binding.number);
    } else if (binding.what == Binding::What::resource) {
      value = fmt::format("ELEMENTS_OF({})", binding.number);
    } else if (binding.what == Binding::What::zero) {
      value = "HIDDEN_ZERO";
    }
    macro += fmt::format(" \\\n  {} = {};", symbols.declaration(binding), value);
  }
  return macro + "\n";
}

std::string inputs_macro(const PrintedProgram& program, Symbols& symbols) {
  std::string macro = "#define KILN_INPUTS(visit)";
  for (const Binding binding : program.parameters) {
    if (binding.what != Binding::What::offset) continue;
    const Resource& r = symbols.recording.resources[binding.number];
    if (r.irregular || !r.read) continue;
    macro +=
        fmt::format(" visit({} + {});", symbols.resource(binding.number), symbols.name(binding));
  }
  return macro + "\n";
}

std::string merge_aliases(std::vector<Binding>& parameters, Symbols& symbols) {
  std::string macros;
  const std::vector<Binding> all = parameters;
  std::erase_if(parameters, [&](Binding binding) {
    if (binding.what != Binding::What::resource && binding.what != Binding::What::offset)
      return false;
    const int same_as = symbols.recording.resources[binding.number].same_as;
    const Binding other = {binding.what, static_cast<std::uint32_t>(same_as)};
    if (same_as < 0 || std::ranges::count(all, other) == 0) return false;
    macros += fmt::format("#define {} {}\n", symbols.name(binding), symbols.name(other));
    return true;
  });
  return macros;
}

}  // namespace kiln::detail
