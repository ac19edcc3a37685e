// Reads an operator off its tape: whether it sums floats, and whether it may be regrouped.
#include "algorithms/fold/operator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include <kiln/algorithms/fold.hpp>
#include <kiln/core/error.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/recording.hpp"
#include "engine/skeleton.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

using LeafBits = SmallVector<std::uint64_t, 16>;

// An operator that branches, compares or works on bits may be associative on its own data alone, as
// a sum modulo m is, so samples would say nothing about it.
bool is_plain_arithmetic(const Node& node) {
  using enum Op;
  static constexpr Op plain[] = {none, constant, slot,     parameter, negate,
                                 add,  subtract, multiply, divide,    remainder,
                                 cast, scope,    output,   end,       result};
  return std::ranges::count(plain, node.op) != 0;
}

// Runs a tape of plain arithmetic on two operands.
LeafBits apply_operator(const Recording& recording, const LeafBits& a, const LeafBits& b) {
  const std::vector<Node>& tape = recording.tape;
  SmallVector<std::uint64_t, 64> bits(tape.size());
  LeafBits outputs;  // Of the scope that ended last.
  for (Id id = recording.hooks.front().scope; id < tape.size(); ++id) {
    const Node& node = tape[id];
    const auto [x, y, z] = node.in;
    switch (node.op) {
      case Op::constant: bits[id] = node.imm; break;
      case Op::slot: bits[id] = recording.slots[node.imm].bits; break;
      case Op::parameter: bits[id] = (node.imm == 0 ? a : b)[node.leaf]; break;
      case Op::result: bits[id] = outputs[node.leaf]; break;
      case Op::output:
        outputs.resize(node.leaf);
        outputs.push_back(bits[x]);
        break;
      default:
        if (is_pure(node.op)) bits[id] = evaluate(node, tape[x].kind, {bits[x], bits[y], bits[z]});
    }
  }
  return outputs;
}

bool differ_beyond_rounding(std::uint64_t a, std::uint64_t b, Kind kind) {
  if (!is_float(kind)) return ((a ^ b) & all_bits_of(kind)) != 0;
  const auto x = std::bit_cast<double>(convert_bits(a, kind, Kind::f64));
  const auto y = std::bit_cast<double>(convert_bits(b, kind, Kind::f64));
  return std::abs(x - y) > (kind == Kind::f16 ? 1e-2 : 1e-4) * (1 + std::abs(x));
}

}  // namespace

bool sums_floats(const Trace& trace) {
  const Recording& recording = trace.recording();
  const std::vector<Node>& tape = recording.tape;
  const Id scope = std::ranges::find(recording.hooks, "combine", &Hook::name)->scope;
  return std::ranges::any_of(std::span(&tape[scope], tape[scope].imm - scope), [&](const Node& n) {
    if (!is_float(n.kind)) return false;
    // A function in OpenCL C may do anything.
    if (n.op == Op::member) return true;
    return n.op == Op::add && tape[n.in[0]].op != Op::multiply && tape[n.in[1]].op != Op::multiply;
  });
}

void trace_fold(Trace& trace, const Fold& fold) {
  trace_load(trace, "load", fold.in);
  trace_operator(trace, fold);
  trace_store(trace, "store", fold.out);
}

void trace_operator(Trace& trace, const Fold& fold) {
  trace_hook(trace, "combine", fold.combine);
  if (fold.initial != nullptr) trace_value(trace, "initial", fold.accumulator(), fold.initial);
}

bool depends_on_grouping(const AnyFunction& op) {
  Trace trace;
  trace_hook(trace, "combine", op);
  const Recording& recording = trace.recording();
  if (!std::ranges::all_of(recording.tape, is_plain_arithmetic)) return false;
  const std::vector<Leaf>& leaves = recording.hooks.front().result->leaves;
  const auto sample = [&](std::uint64_t number) {
    LeafBits all;
    for (const Leaf& leaf : leaves) all.push_back(convert_bits(number, Kind::i64, leaf.kind));
    return all;
  };
  // Their product fits a signed byte.
  const LeafBits a = sample(11), b = sample(5), c = sample(2);
  try {
    const LeafBits left = apply_operator(recording, apply_operator(recording, a, b), c);
    const LeafBits right = apply_operator(recording, a, apply_operator(recording, b, c));
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      if (differ_beyond_rounding(left[k], right[k], leaves[k].kind)) return true;
    }
    return false;
  } catch (const UsageError&) {
    return false;  // It divides by zero, so the samples lie outside its domain.
  }
}

void refuse_serial_operator() {
  throw UsageError(
      "This operator is not associative, so the members of a team cannot each fold a part. Fold "
      "with an associative one, as in init - kiln::sum(x), or copy the range into one Buffer.");
}

}  // namespace kiln::detail
