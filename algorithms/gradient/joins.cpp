// Reads what an operator does off its code.
#include "algorithms/gradient/joins.hpp"

#include <kiln/dsl/trace.hpp>

#include "algorithms/gradient/program.hpp"
#include "core/thread_owned.hpp"
#include "dsl/evaluate.hpp"
#include "dsl/passes.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail::gradient {
namespace {

bool is_operand(const Node& node, std::size_t leaf) {
  return node.op == Op::parameter && node.leaf == leaf;
}

// The value of a node at these operands, if it only compares and picks that scalar of them.
std::optional<std::uint64_t> pick(const Code& code, Id id, std::size_t leaf,
                                  std::array<std::uint64_t, 2> operands) {
  const Node& node = code[id];
  if (is_operand(node, leaf)) return convert_bits(operands[node.imm], Kind::i64, node.kind);
  const bool is_logic = node.kind == Kind::boolean && is_pure(node.op) && node.op < Op::select;
  const bool widens = node.op == Op::cast && (code[node.in[0]].kind == Kind::f16 || node.kind == Kind::f16);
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

std::optional<Join> join_of(const Code& code, const Node& output) {
  const Node& node = code[output.in[0]];
  const Node &a = code[node.in[0]], &b = code[node.in[1]];
  if (node.op == Op::add && is_operand(a, output.leaf) && is_operand(b, output.leaf) && a.imm != b.imm)
    return Join::sum;
  const std::optional<std::uint64_t> picked = pick(code, output.in[0], output.leaf, {1, 2});
  if (!picked || picked != pick(code, output.in[0], output.leaf, {2, 1})) return std::nullopt;
  return *picked == convert_bits(1, Kind::i64, output.kind) ? Join::least : Join::greatest;
}

}  // namespace

std::vector<Join> joins_of(const AnyFunction& combine) {
  Trace trace;
  trace_hook(trace, "combine", combine);
  const Recording& recording = trace.recording();
  if (!recording.resources.empty()) return {};
  const Digest digest = digest_of_code(recording);
  return *thread_owned<Memo<std::vector<Join>>>().find({digest.high, digest.low}, [&] {
    const Code code = lower(recording, recording.hooks[0], {});
    std::vector<Join> joins;
    for (const Id id : code.order) {
      if (code[id].op != Op::output) continue;
      const std::optional<Join> join = join_of(code, code[id]);
      if (!join) return std::vector<Join>();
      joins.push_back(*join);
    }
    return joins;
  });
}

Term beats(Join join, const Term& b, const Term& a) {
  const Kind kind = gradient_kind(a.kind);
  const Term better = operate(join == Join::least ? Op::less : Op::greater, kind, {b, a});
  const Term only_nan = operate(Op::bit_and, Kind::boolean,
                                {operate(Op::not_equal, kind, {b, b}), operate(Op::equal, kind, {a, a})});
  return operate(Op::bit_or, Kind::boolean, {better, only_nan});
}

void join_leaves(const std::vector<Join>& joins, Leaves both, std::span<Term> result) {
  for (std::size_t k = 0; k < joins.size(); ++k) {
    const Term &a = both[k], &b = both[joins.size() + k];
    result[k] = joins[k] == Join::sum ? operate(Op::add, a.kind, {a, b})
                                      : operate(Op::select, a.kind, {beats(joins[k], b, a), b, a});
  }
}

}  // namespace kiln::detail::gradient
