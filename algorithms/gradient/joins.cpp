// Reads what the operator and the output of a fold do off their code.
#include "algorithms/gradient/joins.hpp"

#include <kiln/dsl/trace.hpp>

#include "algorithms/gradient/pullback.hpp"
#include "core/thread_owned.hpp"
#include "dsl/evaluate.hpp"
#include "dsl/passes.hpp"
#include "engine/lowered_code.hpp"
#include "engine/overlap.hpp"
#include "engine/program_key.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/storage_state.hpp"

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

std::optional<Join> join_of(const Code& code, const Node& output) {
  const Node& node = code[output.in[0]];
  const Node &a = code[node.in[0]], &b = code[node.in[1]];
  if (node.op == Op::add && is_operand(a, output.leaf) && is_operand(b, output.leaf) &&
      a.imm != b.imm)
    return Join::sum;
  const std::optional<std::uint64_t> picked = pick(code, output.in[0], output.leaf, {1, 2});
  if (!picked || picked != pick(code, output.in[0], output.leaf, {2, 1})) return std::nullopt;
  return *picked == convert_bits(1, Kind::i64, output.kind) ? Join::least : Join::greatest;
}

// Whether an extreme takes `b` rather than `a`. A NaN beats any number.
Term beats(Join join, const Term& b, const Term& a) {
  const Kind kind = gradient_kind(a.kind);
  const Term better = operate(join == Join::least ? Op::less : Op::greater, kind, {b, a});
  if (!is_float(kind)) return better;
  const Term only_nan =
      operate(Op::bit_and, Kind::boolean,
              {operate(Op::not_equal, kind, {b, b}), operate(Op::equal, kind, {a, a})});
  return operate(Op::bit_or, Kind::boolean, {better, only_nan});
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

std::optional<Span> plain_output(const AnyRange& out) {
  Trace trace;
  trace_store(trace, "store", out);
  const Recording& recording = trace.recording();
  if (recording.resources.size() != 1 || !recording.resources[0].output) return std::nullopt;
  const Span span = span_of(recording.resources[0]);
  if (span.type != &out.type() || span.count != out.size() || span.bytes() != span.storage->reach ||
      !span.storage->is_blank()) {
    return std::nullopt;
  }
  const std::shared_ptr<const Code> lowered = lowered_code(recording);
  const Code& code = *lowered;
  const auto is_plain = [&](Id id) {
    const Node& node = code[id];
    if (node.op != Op::store) return !is_statement(node.op);
    const Node &value = code[node.in[1]], &start = code[value.in[0]];
    const bool adds_zero =
        value.op == Op::add && start.op == Op::slot && recording.slots[start.imm].bits == 0;
    return code[node.in[0]].op == Op::index &&
           is_operand(adds_zero ? code[value.in[1]] : value, node.leaf);
  };
  return std::ranges::all_of(code.order, is_plain) ? std::optional(span) : std::nullopt;
}

void join_leaves(const std::vector<Join>& joins, Leaves both, std::span<Term> result) {
  for (std::size_t k = 0; k < joins.size(); ++k) {
    const Term &a = both[k], &b = both[joins.size() + k];
    result[k] = joins[k] == Join::sum ? operate(Op::add, a.kind, {a, b})
                                      : operate(Op::select, a.kind, {beats(joins[k], b, a), b, a});
  }
}

Value<bool> is_same_number(Kind kind, const Term& a, const Term& b) {
  const auto test = [&](Op op, const Term& left, const Term& right) {
    return from_term<Value<bool>>(operate(op, kind, {left, right}));
  };
  return either(test(Op::equal, a, b), both(test(Op::not_equal, a, a), test(Op::not_equal, b, b)));
}

ArgExtreme::ArgExtreme(Join join, Kind kind, std::size_t count)
    : join_(join), kind_(gradient_kind(kind)), packed_(kind_ == Kind::f32 && count <= UINT32_MAX) {}

const Type& ArgExtreme::type() const {
  return packed_ ? scalar_type(Kind::i64) : type_of_scalars(std::array{kind_, Kind::i64});
}

void ArgExtreme::enter(const Term& value, const IndexValue& i, std::span<Term> entry) const {
  if (!packed_) return copy_terms(std::array{value, term(i)}, entry);
  const auto number = from_term<Value<float>>(convert(value, kind_));
  // The sum turns -0 into +0.
  const auto bits =
      kiln::bit_cast<int>((join_ == Join::least ? -number : number) + kiln::constant(0.0F));
  const auto most = kiln::constant(INT32_MAX);
  const auto rank =
      kiln::select(number != number, most, bits ^ ((bits >> kiln::constant(31)) & most));
  entry[0] = term(kiln::cast<std::int64_t>(rank) * kiln::constant(std::int64_t{1} << 32) +
                  (kiln::constant(UINT32_MAX) - i));
}

void ArgExtreme::join(Leaves both, std::span<Term> best) const {
  if (packed_) return join_leaves({Join::greatest}, both, best);
  const Term earlier = operate(Op::less, Kind::i64, {both[3], both[1]});
  const Term holds = operate(Op::complement, Kind::boolean, {beats(join_, both[0], both[2])});
  const Term second =
      operate(Op::select, Kind::boolean, {earlier, holds, beats(join_, both[2], both[0])});
  for (std::size_t k = 0; k < best.size(); ++k)
    best[k] = operate(Op::select, both[k].kind, {second, both[2 + k], both[k]});
}

IndexValue ArgExtreme::winner(Leaves best) const {
  const auto last = from_term<IndexValue>(best.back());
  return packed_ ? ~last & kiln::constant(UINT32_MAX) : last;
}

}  // namespace kiln::detail::gradient
