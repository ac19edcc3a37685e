// Finds the buffers whose atomic updates can be combined, and prints the code that does it.
#include "codegen/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "codegen/access.hpp"
#include "codegen/literal.hpp"
#include "dsl/evaluate.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_tallies = 8;

// The operation of a tally. Subtracting is adding the negative.
Node as_tally(const Node& atomic) {
  const Atomic operation = atomic_of(atomic) == Atomic::sub ? Atomic::add : atomic_of(atomic);
  return {.op = Op::atomic,
          .kind = atomic.kind,
          .imm = resource_of(atomic) | static_cast<std::uint64_t>(operation) << 32};
}

std::uint64_t neutral_of(const Node& tally) {
  const Atomic operation = atomic_of(tally);
  if (is_float(tally.kind)) {
    const double value = operation == Atomic::add   ? -0.0
                         : operation == Atomic::min ? HUGE_VAL
                                                    : -HUGE_VAL;
    return convert_bits(std::bit_cast<std::uint64_t>(value), Kind::f64, tally.kind);
  }
  const std::uint64_t ones = all_bits_of(tally.kind);
  const std::uint64_t sign = is_signed(tally.kind) ? ones ^ ones >> 1 : 0;
  if (operation == Atomic::min) return ones ^ sign;
  return operation == Atomic::max ? sign : operation == Atomic::bit_and ? ones : 0;
}

std::string merge_text(const Node& tally) {
  switch (atomic_of(tally)) {
    case Atomic::min: return "b < a ? b : a";
    case Atomic::max: return "a < b ? b : a";
    case Atomic::bit_and: return "a & b";
    case Atomic::bit_or: return "a | b";
    case Atomic::bit_xor: return "a ^ b";
    default:
      // Atomic sums wrap, and signed ones in OpenCL C need not.
      if (!is_signed(tally.kind)) return "a + b";
      return fmt::format("as_{0}(as_u{0}(a) + as_u{0}(b))", name_of(tally.kind));
  }
}

std::size_t scalars_of(const Node& node, const Symbols& symbols) {
  return symbols.recording.resources[resource_of(node)].type->size / size_of(node.kind);
}

}  // namespace

std::vector<Node> find_tallies(const LoweredProgram& program) {
  // An empty node stands for a resource with any other access.
  std::map<std::size_t, Node> only;
  for (const LoweredHook& hook : program.hooks) {
    const Code& code = hook.code;
    std::vector<bool> used(code.nodes.size());
    for (const Id id : code.order) {
      for (const Id operand : code[id].in) used[operand] = true;
    }
    for (const Id id : code.order) {
      const Node& node = code[id];
      if (!touches_memory(node.op)) continue;
      const bool commutes =
          node.op == Op::atomic && atomic_of(node) < Atomic::exchange && !used[id];
      const Node tally = commutes ? as_tally(node) : Node{};
      Node& known = only.try_emplace(resource_of(node), tally).first->second;
      if (known != tally) known = {};
    }
  }
  std::vector<Node> tallies;
  for (const auto& [number, tally] : only) {
    const Resource& resource = program.recording->resources[number];
    const bool alone = resource.space == Resource::Space::global && !resource.aliased;
    if (tally.op == Op::atomic && alone && tallies.size() < max_tallies) tallies.push_back(tally);
  }
  return tallies;
}

std::string tally_update(const Node& node, const Text& index, const Text& value, Symbols& symbols) {
  const auto number = static_cast<std::uint32_t>(resource_of(node));
  const std::size_t scalars = scalars_of(node, symbols);
  const std::size_t member =
      symbols.recording.resources[number].type->leaves[node.leaf].offset / size_of(node.kind);
  const std::string place =
      scalars == 1 ? index.source
                   : fmt::format("{} * {} + {}", index.at(Text::product), scalars, member);
  const std::string_view type = name_of(node.kind);
  const std::string amount = atomic_of(node) != Atomic::sub ? value.source
                             : is_signed(node.kind)
                                 ? fmt::format("as_{0}(-as_u{0}({1}))", type, value.source)
                                 : "-" + value.at(Text::atom);
  return fmt::format("kiln_{0}_update({1}, (global {2}*){0}, {3}, {4});", symbols.resource(number),
                     symbols.name({Binding::What::tally, number}), type, place, amount);
}

PrintedTallies print_tallies(const std::vector<Node>& tallies, std::size_t bytes,
                             Symbols& symbols) {
  std::string definitions;
  std::string begin;
  std::string end;
  for (const Node& tally : tallies) {
    const auto number = static_cast<std::uint32_t>(resource_of(tally));
    const std::string& buffer = symbols.resource(number);
    const std::string_view type = name_of(tally.kind);
    const auto atomic = [&](std::string_view space) {
      return atomic_text(tally, space, "place", {"value", tally.kind}, {});
    };
    const bool alone = symbols.target.widen;
    definitions += fmt::format(
        "KILN_TALLY(kiln_{}, {}, {}, {}, {}, {}, {})\n", buffer, type, bits_type(tally.kind),
        literal(tally.kind, neutral_of(tally)), merge_text(tally),
        alone ? fmt::format("*place = kiln_{}_merge(*place, value)", buffer) : atomic("local"),
        atomic("global"));
    const std::string& name = symbols.name({Binding::What::tally, number});
    const std::size_t size = size_of(tally.kind);
    const std::size_t words = bytes / tallies.size() / size;
    begin += fmt::format(" \\\n  local {} {}_totals[{}];", type, buffer, words);
    begin +=
        fmt::format(" \\\n  const KilnTally {} = kiln_tally({}_totals, {}, {}, {} * {}, elements);",
                    name, buffer, words * size, size, symbols.name({Binding::What::count, number}),
                    scalars_of(tally, symbols));
    begin += fmt::format(" \\\n  kiln_{}_clear({});", buffer, name);
    end += fmt::format(" \\\n  kiln_{0}_flush({1}, (global {2}*)({0} + {3}));", buffer, name, type,
                       symbols.name({Binding::What::offset, number}));
  }
  const std::string barrier = tallies.empty() ? "" : " \\\n  KILN_TALLY_BARRIER;";
  return {
      definitions,
      fmt::format("#define KILN_TALLIES_BEGIN(elements){0}{1}\n#define KILN_TALLIES_END{1}{2}\n",
                  begin, barrier, end)};
}

}  // namespace kiln::detail
