// Names and declares the arguments of a program.
#include "codegen/symbols.hpp"

#include <fmt/core.h>

#include "codegen/literal.hpp"

namespace kiln::detail {

const std::string& Symbols::name(Binding binding) {
  std::string& name = names_[binding];
  if (!name.empty()) return name;
  switch (binding.what) {
    case Binding::What::slot: return name = fmt::format("arg{}", scalars_++);
    case Binding::What::offset: return name = resource(binding.number) + "_offset";
    case Binding::What::count: return name = resource(binding.number) + "_count";
    case Binding::What::resource: return name = fmt::format("buf{}", resources_++);
    case Binding::What::spill: return name = "kiln_spill";
    default: return name = "kiln_fault";
  }
}

Kind Symbols::kind_of_scalar(Binding binding) const {
  return binding.what == Binding::What::slot ? recording.slots[binding.number].kind : Kind::i64;
}

std::string Symbols::declaration(Binding binding) {
  if (binding.is_scalar()) return memory_type(kind_of_scalar(binding)) + " " + name(binding);
  if (binding.what == Binding::What::spill) return "global const ulong* " + name(binding);
  if (binding.what == Binding::What::fault) return "global long* " + name(binding);
  const Resource& r = recording.resources[binding.number];
  if (r.space == Resource::Space::handle) return fmt::format("{} {}", r.handle_type, name(binding));
  return fmt::format("{} {}{}* {}", r.space == Resource::Space::local ? "local" : "global",
                     r.written ? "" : "const ", types.name(*r.type), name(binding));
}

}  // namespace kiln::detail
