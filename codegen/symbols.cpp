// Names and declares the arguments of a program.
#include "codegen/symbols.hpp"

#include <fmt/core.h>

#include "codegen/literal.hpp"

namespace kiln::detail {

const std::string& Symbols::name(Binding binding) {
  std::string& name = names_[binding];
  if (!name.empty()) return name;
  switch (binding.what) {
    case Binding::What::slot: return name = fmt::format("{}arg{}", prefix_, scalars_++);
    case Binding::What::offset: return name = resource(binding.number) + "_offset";
    case Binding::What::count: return name = resource(binding.number) + "_count";
    case Binding::What::resource: return name = fmt::format("{}buf{}", prefix_, resources_++);
    case Binding::What::zero: return name = "kiln_zero";
    case Binding::What::tally: return name = resource(binding.number) + "_tally";
    case Binding::What::spill: return name = "kiln_spill";
    default: return name = "kiln_fault";
  }
}

std::string Symbols::declaration(Binding binding) {
  if (binding.is_scalar())
    return memory_type(kind_of_scalar(binding, recording)) + " " + name(binding);
  if (binding.what == Binding::What::spill) return "global const ulong* " + name(binding);
  if (binding.what == Binding::What::fault) return "global long* " + name(binding);
  if (binding.what == Binding::What::tally) return "KilnTally " + name(binding);
  const Resource& r = recording.resources[binding.number];
  if (r.space == Resource::Space::handle) return fmt::format("{} {}", r.handle_type, name(binding));
  return fmt::format("{} {}{}* {}", r.space == Resource::Space::local ? "local" : "global",
                     r.written ? "" : "const ", types.name(*r.type), name(binding));
}

// A table holds bits, since not every float has a literal.
void Symbols::add_table(const std::vector<Node>& entries) {
  if (std::ranges::count(tables_, entries, &decltype(tables_)::value_type::first) != 0) return;
  if (has_slots(entries)) {
    tables_.emplace_back(entries, std::to_string(tabled.size()));
    tabled.insert(tabled.end(), entries.begin(), entries.end());
    return;
  }
  const std::string& name =
      tables_.emplace_back(entries, fmt::format("kiln_table{}", tables_.size())).second;
  constant_tables += fmt::format("constant {} {}[] = {{", bits_type(entries[0].kind), name);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    constant_tables += fmt::format("{}{:#x},", k % 8 == 0 ? "\n  " : " ", entries[k].imm);
  }
  constant_tables += "\n};\n\n";
}

std::string Symbols::table_entry(const std::vector<Node>& entries, const std::string& position) {
  const std::string& start =
      std::ranges::find(tables_, entries, &decltype(tables_)::value_type::first)->second;
  const std::string type = memory_type(entries[0].kind);
  if (!has_slots(entries)) return fmt::format("as_{}({}[{}])", type, start, position);
  return fmt::format("as_{}(({})kiln_spill[{} + {}])", type, bits_type(entries[0].kind), start,
                     position);
}

}  // namespace kiln::detail
