// Reads what the operator and the output of a fold do off their code.
#include "algorithms/gradient/joins.hpp"

#include <kiln/dsl/trace.hpp>

#include "algorithms/gradient/pullback.hpp"
#include "engine/lowered_code.hpp"
#include "engine/overlap.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::gradient {
namespace {

// Whether an extreme takes `b` rather than `a`. A NaN beats any number, unless it is skipped.
Term beats(ScalarFold join, const Term& b, const Term& a) {
  const Kind kind = gradient_kind(a.kind);
  const Term better = operate(takes_least(join) ? Op::less : Op::greater, kind, {b, a});
  if (!is_float(kind)) return better;
  const Term &nan = skips_nans(join) ? a : b, &number = skips_nans(join) ? b : a;
  const Term only_nan = operate(
      Op::bit_and, Kind::boolean,
      {operate(Op::not_equal, kind, {nan, nan}), operate(Op::equal, kind, {number, number})});
  return operate(Op::bit_or, Kind::boolean, {better, only_nan});
}

}  // namespace

std::vector<ScalarFold> joins_of(const AnyFunction& combine) {
  Trace trace;
  trace_hook(trace, "combine", combine);
  return scalar_folds_of(trace);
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
    const Node& stored = adds_zero ? code[value.in[1]] : value;
    return code[node.in[0]].op == Op::index && stored.op == Op::parameter &&
           stored.leaf == node.leaf;
  };
  return std::ranges::all_of(code.order, is_plain) ? std::optional(span) : std::nullopt;
}

void join_leaves(const std::vector<ScalarFold>& joins, Leaves both, std::span<Term> result) {
  for (std::size_t k = 0; k < joins.size(); ++k) {
    const Term &a = both[k], &b = both[joins.size() + k];
    const auto apply = [&](Op op) { return operate(op, a.kind, {a, b}); };
    switch (joins[k]) {
      case ScalarFold::sum: result[k] = apply(Op::add); break;
      case ScalarFold::bit_and: result[k] = apply(Op::bit_and); break;
      case ScalarFold::bit_or: result[k] = apply(Op::bit_or); break;
      case ScalarFold::bit_xor: result[k] = apply(Op::bit_xor); break;
      default: result[k] = operate(Op::select, a.kind, {beats(joins[k], b, a), b, a});
    }
  }
}

Value<bool> is_same_number(Kind kind, const Term& a, const Term& b) {
  const auto test = [&](Op op, const Term& left, const Term& right) {
    return from_term<Value<bool>>(operate(op, kind, {left, right}));
  };
  return either(test(Op::equal, a, b), both(test(Op::not_equal, a, a), test(Op::not_equal, b, b)));
}

ArgExtreme::ArgExtreme(ScalarFold join, Kind kind, std::size_t count)
    : join_(join), kind_(gradient_kind(kind)), packed_(kind_ == Kind::f32 && count <= UINT32_MAX) {}

const Type& ArgExtreme::type() const {
  return packed_ ? scalar_type(Kind::i64) : type_of_scalars(std::array{kind_, Kind::i64});
}

void ArgExtreme::enter(const Term& value, const IndexValue& i, std::span<Term> entry) const {
  if (!packed_) return copy_terms(std::array{value, term(i)}, entry);
  const auto number = from_term<Value<float>>(convert(value, kind_));
  // The sum turns -0 into +0.
  const auto bits =
      kiln::bit_cast<int>((takes_least(join_) ? -number : number) + kiln::constant(0.0F));
  const auto most = kiln::constant(INT32_MAX);
  const auto rank =
      kiln::select(number != number, kiln::constant(skips_nans(join_) ? INT32_MIN : INT32_MAX),
                   bits ^ ((bits >> kiln::constant(31)) & most));
  entry[0] = term(kiln::cast<std::int64_t>(rank) * kiln::constant(std::int64_t{1} << 32) +
                  (kiln::constant(UINT32_MAX) - i));
}

void ArgExtreme::join(Leaves both, std::span<Term> best) const {
  if (packed_) return join_leaves({ScalarFold::greatest}, both, best);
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
