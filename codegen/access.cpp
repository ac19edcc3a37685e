// Spells loads, stores and atomic operations.
#include "codegen/access.hpp"

#include <fmt/core.h>

#include "codegen/literal.hpp"

namespace kiln::detail {
namespace {

bool is_plain_vector(const Elements& elements, const Text* mask) {
  return elements.consecutive && mask == nullptr && elements.leaf.path.empty();
}

// Consecutive lanes as one vector, an lvalue.
std::string whole(const Elements& elements, std::size_t lanes) {
  const bool from_start = elements.index.source == "0";
  return fmt::format("KILN_LANES({}, {}, {}{})", elements.space,
                     memory_type(elements.leaf.kind, lanes), elements.array,
                     from_start ? "" : " + " + elements.index.at(Text::product));
}

std::string_view atomic_name(const Node& node) {
  constexpr std::string_view names[] = {"add", "sub", "min",  "max",    "and",
                                        "or",  "xor", "xchg", "cmpxchg"};
  return names[static_cast<int>(atomic_of(node))];
}

}  // namespace

std::string Elements::at(std::size_t lane) const {
  std::string position = lane_of(index, lane).source;
  if (consecutive && lane != 0) {
    const bool from_zero = position.size() == 1 && position.front() == '0';
    position =
        from_zero ? fmt::format("{}", lane) : fmt::format("{} + {}", index.at(Text::sum), lane);
  }
  return fmt::format("{}[{}]{}", array, position, leaf.path);
}

Text load_text(const Elements& from, std::size_t lanes, const Text* mask) {
  const Kind kind = from.leaf.kind;
  if (lanes == 1) return from_memory(from.at(0), kind, 1);
  if (is_plain_vector(from, mask)) return from_memory(whole(from, lanes), kind, lanes);
  std::string parts;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    parts += lane == 0 ? "" : lane % 4 == 0 ? ",\n" : ", ";
    parts += mask == nullptr
                 ? from.at(lane)
                 : fmt::format("{} ? {} : 0", lane_of(*mask, lane).source, from.at(lane));
  }
  std::string source = fmt::format("({})(\n{})", memory_type(kind, lanes), parts);
  if (is_plain_vector(from, nullptr)) {
    source = fmt::format("all({}) ? {} : {}", mask->source, whole(from, lanes), source);
  }
  return from_memory("(" + source + ")", kind, lanes);
}

std::vector<std::string> store_lines(const Elements& to, const Text& value, std::size_t lanes,
                                     const Text* mask) {
  if (lanes > 1 && is_plain_vector(to, mask)) {
    return {fmt::format("{} = {};", whole(to, lanes), to_memory(widened(value, lanes)))};
  }
  std::vector<std::string> lines;
  const bool may_be_whole = lanes > 1 && is_plain_vector(to, nullptr);
  if (may_be_whole) {
    lines = {fmt::format("if (all({})) {{", mask->source),
             "  " + store_lines(to, value, lanes, nullptr)[0], "} else {"};
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::string guard =
        mask == nullptr ? "" : fmt::format("if ({}) ", lane_of(*mask, lane).source);
    lines.push_back(fmt::format("{}{}{} = {};", may_be_whole ? "  " : "", guard, to.at(lane),
                                lane_of(value, lane).source));
  }
  if (may_be_whole) lines.emplace_back("}");
  return lines;
}

std::string atomic_text(const Node& node, std::string_view space, const std::string& target,
                        const Text& value, const Text& expected) {
  const std::string name =
      is_float(node.kind)
          ? fmt::format("kiln_{}_{}_{}", space, name_of(node.kind), atomic_name(node))
          : fmt::format("{}_{}", size_of(node.kind) == 4 ? "atomic" : "atom", atomic_name(node));
  return atomic_of(node) == Atomic::compare
             ? fmt::format("{}({}, {}, {})", name, target, expected.source, value.source)
             : fmt::format("{}({}, {})", name, target, value.source);
}

std::string atomic_definition(const Node& node, std::string_view space) {
  if (!is_float(node.kind)) return "";
  return fmt::format("KILN_FLOAT_ATOMICS({}, {})\n", space,
                     node.kind == Kind::f32 ? "float, uint, atomic" : "double, ulong, atom");
}

}  // namespace kiln::detail
