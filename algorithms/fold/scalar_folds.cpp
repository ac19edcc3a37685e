// An operator that only compares and picks is known by what it picks from a few operands.
#include "algorithms/fold/scalar_folds.hpp"

#include <array>
#include <optional>

#include "dsl/evaluate.hpp"
#include "dsl/literals.hpp"
#include "dsl/recording.hpp"
#include "engine/lowered_code.hpp"

namespace kiln::detail {
namespace {

bool is_operand(const Node& node, std::size_t leaf) {
  return node.op == Op::parameter && node.leaf == leaf;
}

// The value of a node at these operands, if it only compares and picks that scalar of them.
std::optional<std::uint64_t> pick(const Code& code, Id id, std::size_t leaf,
                                  std::array<std::uint64_t, 2> operands) {
  const Node& node = code[id];
  if (is_operand(node, leaf)) return operands[node.imm];
  const bool is_logic = node.kind == Kind::boolean && is_pure(node.op) && node.op < Op::select;
  const bool widens =
      node.op == Op::cast && (code[node.in[0]].kind == Kind::f16 || node.kind == Kind::f16);
  const bool is_extreme = node.op == Op::builtin &&
                          (builtin_of(node) == Builtin::fmin || builtin_of(node) == Builtin::fmax);
  if (!is_logic && !widens && !is_extreme && node.op != Op::select) return std::nullopt;
  Bits bits = {};
  for (std::size_t k = 0; k < bits.size() && node.in[k] != 0; ++k) {
    const std::optional<std::uint64_t> operand = pick(code, node.in[k], leaf, operands);
    if (!operand) return std::nullopt;
    bits[k] = *operand;
  }
  return evaluate(node, operand_type(code, node), bits);
}

std::optional<ScalarFold> extreme_of(const Code& code, const Node& output) {
  const auto picks = [&](std::uint64_t wanted, std::uint64_t a, std::uint64_t b) {
    return pick(code, output.in[0], output.leaf, {a, b}) == wanted &&
           pick(code, output.in[0], output.leaf, {b, a}) == wanted;
  };
  const std::uint64_t one = convert_bits(1, Kind::i64, output.kind);
  const bool least = picks(0, 0, one);
  if (!(least || picks(one, 0, one)) || !picks(0, 0, 0) || !picks(one, one, one))
    return std::nullopt;
  const bool skips = is_float(output.kind) && picks(one, one, all_bits_of(output.kind));
  if (skips) return least ? ScalarFold::least_number : ScalarFold::greatest_number;
  return least ? ScalarFold::least : ScalarFold::greatest;
}

std::optional<ScalarFold> fold_of_output(const Code& code, const Node& output) {
  const Node& node = code[output.in[0]];
  const Node &a = code[node.in[0]], &b = code[node.in[1]];
  if (is_operand(a, output.leaf) && is_operand(b, output.leaf) && a.imm != b.imm) {
    switch (node.op) {
      case Op::add: return ScalarFold::sum;
      case Op::bit_and: return ScalarFold::bit_and;
      case Op::bit_or: return ScalarFold::bit_or;
      case Op::bit_xor: return ScalarFold::bit_xor;
      default: break;
    }
  }
  return extreme_of(code, output);
}

}  // namespace

std::vector<ScalarFold> scalar_folds_of(const Trace& combine) {
  const Recording& recording = combine.recording();
  if (!recording.resources.empty()) return {};
  const std::shared_ptr<const Code> code = lowered_code(recording);
  std::vector<ScalarFold> folds(recording.hooks.front().result->leaves.size());
  for (const Id id : code->order) {
    const Node& node = (*code)[id];
    if (!is_statement(node.op)) continue;
    const std::optional<ScalarFold> fold =
        node.op == Op::output ? fold_of_output(*code, node) : std::nullopt;
    if (!fold) return {};
    folds[node.leaf] = *fold;
  }
  return folds;
}

}  // namespace kiln::detail
