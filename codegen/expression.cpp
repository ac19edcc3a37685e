// Spells pure operations.
#include "codegen/expression.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/literal.hpp"

namespace kiln::detail {
namespace {

struct Spelling {
  std::string_view symbol;
  Text::Level level;
};

// From Op::add to Op::greater_equal.
constexpr Spelling binary_spellings[] = {
    {"+", Text::sum},        {"-", Text::sum},         {"*", Text::product},
    {"/", Text::product},    {"%", Text::product},     {"&", Text::bitwise},
    {"|", Text::bitwise},    {"^", Text::bitwise},     {"<<", Text::shift},
    {">>", Text::shift},     {"==", Text::comparison}, {"!=", Text::comparison},
    {"<", Text::comparison}, {"<=", Text::comparison}, {">", Text::comparison},
    {">=", Text::comparison}};

Text call(std::string_view function, const std::string& arguments, Kind kind, std::size_t lanes) {
  return {fmt::format("{}({})", function, arguments), kind, lanes};
}

// Changes the type of every lane, where `x` may be a mask.
Text converted(const Text& x, Kind to) {
  const std::string type = value_type(to, x.lanes);
  if (x.lanes > 1) return call("convert_" + type, x.source, to, x.lanes);
  return {fmt::format("({}){}", type, x.at(Text::prefix)), to, 1, Text::prefix};
}

// A vector comparison gives lanes as wide as its operands, and masks have one width.
Text as_mask(Text test, Kind compared) {
  test.kind = Kind::boolean;
  return test.lanes == 1 || size_of(compared) == 4 ? test : converted(test, Kind::boolean);
}

Text binary(Op op, const Text& left, const Text& right) {
  auto [symbol, level] = binary_spellings[static_cast<int>(op) - static_cast<int>(Op::add)];
  const std::size_t lanes = std::max(left.lanes, right.lanes);
  const bool logic = left.kind == Kind::boolean;
  if (logic && lanes == 1) {
    symbol = op == Op::bit_and ? "&&" : "||";
    level = Text::logical;
  }
  // A scalar spreads over a vector by itself, except as a mask or to the left of a shift.
  const Text a = logic || level == Text::shift ? widened(left, lanes) : left;
  const Text b = logic ? widened(right, lanes) : right;
  // Where few readers know the precedence, operands get parentheses anyway.
  const auto tighter = level == Text::bitwise || level == Text::shift ? Text::prefix
                       : level == Text::logical                       ? Text::comparison
                       : level == Text::comparison                    ? Text::sum
                                                   : static_cast<Text::Level>(level + 1);
  const Text text = {
      fmt::format("{} {} {}", a.at(level >= Text::sum ? level : tighter), symbol, b.at(tighter)),
      a.kind, lanes, level};
  return is_comparison(op) ? as_mask(text, a.kind) : text;
}

Text unary(std::string_view symbol, const Text& x) {
  return {fmt::format("{}{}", symbol, x.at(Text::atom)), x.kind, x.lanes, Text::prefix};
}

Text cast(const Text& x, Kind to) {
  if (x.kind == Kind::f16) return call("kiln_from_half", x.source, to, 1);
  if (to == Kind::f16) {
    return call(x.kind == Kind::f64 ? "kiln_double_to_half" : "kiln_to_half", x.source, to, 1);
  }
  if (to == Kind::boolean) return binary(Op::not_equal, x, constant_text(x.kind, 0));
  return converted(x.kind == Kind::boolean && x.lanes > 1 ? unary("-", x) : x, to);
}

std::string argument_list(std::span<const Text> operands, std::size_t lanes) {
  std::string arguments;
  for (const Text& x : operands) {
    arguments += (arguments.empty() ? "" : ", ") + widened(x, lanes).source;
  }
  return arguments;
}

Text builtin(const Node& node, std::span<const Text> operands, std::size_t lanes) {
  const Kind type = operands[0].kind;
  const Text text =
      call(name_of(builtin_of(node)), argument_list(operands, lanes), node.kind, lanes);
  if (node.kind == Kind::boolean) {
    // A scalar test may give any value but zero for true.
    return lanes == 1 ? converted(text, Kind::boolean) : as_mask(text, type);
  }
  return is_integer(type) && type != node.kind ? converted(text, node.kind) : text;
}

}  // namespace

Text constant_text(Kind kind, std::uint64_t bits) {
  std::string source = literal(kind, bits);
  const bool prefixed =
      source.starts_with('-') || (source.starts_with('(') && !source.ends_with(')'));
  return {std::move(source), kind, 1, prefixed ? Text::prefix : Text::atom};
}

Text widened(const Text& x, std::size_t lanes) {
  if (x.lanes == lanes) return x;
  const std::string value = x.kind != Kind::boolean ? x.source
                            : x.source == "true"    ? "-1"
                            : x.source == "false"   ? "0"
                                                    : x.at(Text::atom) + " ? -1 : 0";
  return {fmt::format("({})({})", value_type(x.kind, lanes), value), x.kind, lanes, Text::prefix};
}

Text counting_text(const Text& first, std::size_t lanes) {
  std::string steps = "0";
  for (std::size_t lane = 1; lane < lanes; ++lane) steps += fmt::format(", {}", lane);
  return {fmt::format("{} + (long{})({})", first.at(Text::sum), lanes, steps), Kind::i64, lanes,
          Text::sum};
}

Text lane_of(const Text& x, std::size_t lane) {
  if (x.lanes == 1) return x;
  const std::string source = fmt::format("{}.s{:x}", x.at(Text::atom), lane);
  return x.kind == Kind::boolean ? from_memory(source, x.kind, 1) : Text{source, x.kind};
}

Text from_memory(std::string source, Kind kind, std::size_t lanes) {
  if (kind != Kind::boolean) return {std::move(source), kind, lanes};
  if (lanes == 1) return {source + " != 0", kind, 1, Text::comparison};
  return cast({std::move(source), Kind::u8, lanes}, kind);
}

std::string to_memory(const Text& x) {
  return x.kind == Kind::boolean && x.lanes > 1 ? cast(x, Kind::u8).source : x.source;
}

std::string any_text(const Text& x) { return fmt::format("kiln_any{}({})", x.lanes, x.source); }

Text select_text(const Text& condition, const Text& yes, const Text& no) {
  const std::size_t lanes = std::max({condition.lanes, yes.lanes, no.lanes});
  const std::size_t size = yes.kind == Kind::boolean ? 4 : size_of(yes.kind);
  // A vector condition must have lanes as wide as the values.
  const Kind test_kind = size == 1 ? Kind::i8 : size == 2 ? Kind::i16 : Kind::i64;
  const Text test = condition.lanes == 1 || size == 4 ? condition : converted(condition, test_kind);
  const Text text = {
      fmt::format("{} ? {} : {}", test.at(Text::logical), widened(yes, lanes).at(Text::logical),
                  widened(no, lanes).at(Text::logical)),
      yes.kind, lanes, Text::conditional};
  // C promotes the arms, which would pick another overload of whatever takes the result.
  return lanes == 1 && size < 4 ? converted(text, yes.kind) : text;
}

Text own_math_text(const Node& node, const Text& x) {
  const std::string width = x.lanes > 1 ? std::to_string(x.lanes) : "";
  return call(fmt::format("kiln_{}{}", name_of(builtin_of(node)), width), x.source, x.kind,
              x.lanes);
}

Text repaired_math_text(const Node& node, std::span<const Text> operands) {
  const std::size_t lanes = operands[0].lanes;
  return call(fmt::format("kiln_{}_{}", name_of(builtin_of(node)), value_type(node.kind, lanes)),
              argument_list(operands, lanes), node.kind, lanes);
}

std::optional<Text> clang_rounding_text(const Node& node, const Text& x) {
  using enum Builtin;
  static constexpr Builtin rounding[] = {ceil, floor, rint, trunc};
  if (node.op != Op::builtin || x.lanes > 1 ||
      std::ranges::count(rounding, builtin_of(node)) == 0) {
    return std::nullopt;
  }
  return call(
      fmt::format("__builtin_{}{}", name_of(builtin_of(node)), x.kind == Kind::f32 ? "f" : ""),
      x.source, x.kind, 1);
}

Text shared_division_text(const Node& node, const Text& dividend, const Text& divisor) {
  Text quotient = call("kiln_divide_" + value_type(node.kind, dividend.lanes),
                       dividend.source + ", " + divisor.source, node.kind, dividend.lanes);
  if (node.op == Op::divide) return quotient;
  return binary(Op::subtract, dividend, binary(Op::multiply, quotient, divisor));
}

Text operation_text(const Node& node, std::span<const Text> operands) {
  const Text& x = operands[0];
  const std::string type = value_type(node.kind, x.lanes);
  switch (node.op) {
    case Op::negate: return unary("-", x);
    case Op::complement: return unary(x.kind == Kind::boolean && x.lanes == 1 ? "!" : "~", x);
    case Op::select: return select_text(x, operands[1], operands[2]);
    case Op::cast: return cast(x, node.kind);
    case Op::saturate: return call("convert_" + type + "_sat", x.source, node.kind, x.lanes);
    case Op::bit_cast: return call("as_" + type, x.source, node.kind, x.lanes);
    case Op::opaque:
      return call("as_" + type,
                  fmt::format("as_{}({}) ^ kiln_zero", bits_type(node.kind, x.lanes), x.source),
                  node.kind, x.lanes);
    case Op::builtin:
      return builtin(node, operands, std::ranges::max(operands, {}, &Text::lanes).lanes);
    default: return binary(node.op, x, operands[1]);
  }
}

}  // namespace kiln::detail
