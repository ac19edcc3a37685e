// Spells loads, stores and atomic operations.
#include "codegen/access.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/literal.hpp"

namespace kiln::detail {
namespace {

using Lines = std::vector<std::string>;

// With a step, `lane` is any expression for the lane's number.
std::string element(const Elements& elements, const std::string& lane) {
  const std::string distance = elements.step == "1" ? lane : lane + " * " + elements.step;
  const std::string position = lane == "0" ? elements.index.source
                               : elements.index.source == "0"
                                   ? distance
                                   : elements.index.at(Text::sum) + " + " + distance;
  return fmt::format("{}[{}]{}", elements.array, position, elements.path);
}

// A named value and an element, in the loop of KILN_MASKED.
std::string in_each_lane(const Text& x) {
  if (x.lanes == 1) return x.source;
  return x.kind == Kind::boolean
             ? fmt::format("KILN_LANE(int, {}) != 0", x.source)
             : fmt::format("KILN_LANE({}, {})", value_type(x.kind, 1), x.source);
}
std::string in_each_lane(const Elements& elements) {
  if (!elements.step.empty()) return element(elements, "lane");
  return fmt::format("{}[{}]{}", elements.array, in_each_lane(elements.index), elements.path);
}

// The lanes that turn out to be no neighbours go through a loop, which builds quickly. It works on
// copies, `at` and `values`, so that the usual case keeps its vectors in registers.
Lines one_by_one(const Elements& elements, const Text& values, bool load) {
  Elements apart = elements;
  apart.index.source = "at";
  const std::string in_register = in_each_lane(Text{"values", values.kind, values.lanes});
  Lines lines = {
      fmt::format("const {} at = {};", value_type(Kind::i64, values.lanes), elements.index.source),
      fmt::format("{} values = {};", value_type(values.kind, values.lanes), values.source),
      fmt::format("KILN_SELDOM for (int lane = 0; lane < {}; ++lane) {} = {};", values.lanes,
                  load ? in_register : in_each_lane(apart),
                  load ? in_each_lane(apart) : in_register)};
  if (load) lines.push_back(values.source + " = values;");
  return lines;
}

// Neighbouring lanes as one vector, an lvalue.
std::string whole(const Elements& elements, std::size_t lanes) {
  const Text first = lane_of(elements.index, 0);
  return fmt::format("KILN_LANES({}, {}, {}{})", elements.space, memory_type(elements.kind, lanes),
                     elements.array, first.source == "0" ? "" : " + " + first.at(Text::product));
}

// Runs `at_once` if all lanes take part and are neighbours, and otherwise `by_lanes`.
Lines whole_if_possible(const Elements& elements, std::size_t lanes, const Text* mask,
                        const std::string& at_once, const Lines& by_lanes) {
  if (!elements.is_vector() && !elements.may_be_vector()) return by_lanes;
  Lines tests;
  if (mask != nullptr)
    tests.push_back("!" + any_text(operation_text({.op = Op::complement}, {{*mask}})));
  if (!elements.is_vector()) {
    const Text neighbours = counting_text(lane_of(elements.index, 0), lanes);
    tests.push_back(
        "!" + any_text(operation_text({.op = Op::not_equal}, {{elements.index, neighbours}})));
  }
  if (tests.empty()) return {at_once};
  Lines lines = {fmt::format("if ({}) {{", fmt::join(tests, " && ")), "  " + at_once, "} else {"};
  for (const std::string& line : by_lanes) lines.push_back("  " + line);
  lines.emplace_back("}");
  return lines;
}

std::string_view atomic_name(const Node& node) {
  constexpr std::string_view names[] = {"add", "sub", "min",  "max",    "and",
                                        "or",  "xor", "xchg", "cmpxchg"};
  return names[static_cast<int>(atomic_of(node))];
}

}  // namespace

std::string Elements::at(std::size_t lane) const {
  if (!step.empty()) return element(*this, std::to_string(lane));
  return fmt::format("{}[{}]{}", array, lane_of(index, lane).source, path);
}

Elements plane_of(std::string_view array, const Leaf& leaf, std::size_t lanes) {
  return {fmt::format("(private char*){} + {}", array, leaf.offset * lanes),
          leaf.kind,
          "",
          {"0"},
          "1",
          "private"};
}

Text load_text(const Elements& from, std::size_t lanes) {
  if (lanes == 1) return from_memory(from.at(0), from.kind, 1);
  if (from.is_vector()) return from_memory(whole(from, lanes), from.kind, lanes);
  std::string parts;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    parts += (lane == 0 ? "" : lane % 4 == 0 ? ",\n" : ", ") + from.at(lane);
  }
  return from_memory(fmt::format("(({})(\n{}))", memory_type(from.kind, lanes), parts), from.kind,
                     lanes);
}

Lines load_lines(const Elements& from, const Text& into, const Text* mask) {
  const Lines by_lanes = mask != nullptr
                             ? Lines{fmt::format("KILN_MASKED({}) {} = {};", mask->source,
                                                 in_each_lane(into), in_each_lane(from))}
                             : one_by_one(from, into, true);
  return whole_if_possible(from, into.lanes, mask,
                           fmt::format("{} = {};", into.source, whole(from, into.lanes)), by_lanes);
}

Lines store_lines(const Elements& to, const Text& value, std::size_t lanes, const Text* mask) {
  if (lanes == 1) return {fmt::format("{} = {};", to.at(0), value.source)};
  Lines by_lanes;
  if (mask != nullptr) {
    by_lanes = {fmt::format("KILN_MASKED({}) {} = {};", mask->source, in_each_lane(to),
                            in_each_lane(value))};
  } else if (to.may_be_vector()) {
    by_lanes = one_by_one(to, widened(value, lanes), false);
  } else {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      by_lanes.push_back(fmt::format("{} = {};", to.at(lane), lane_of(value, lane).source));
    }
  }
  return whole_if_possible(
      to, lanes, mask, fmt::format("{} = {};", whole(to, lanes), to_memory(widened(value, lanes))),
      by_lanes);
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
