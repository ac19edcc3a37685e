// Recognises sums, extremes and bitwise folds in an operator's code, and records their counters.
#include "algorithms/groups/counters.hpp"

#include <algorithm>

#include "dsl/literals.hpp"
#include "dsl/passes.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail {
namespace {

using Counter = Counters::Counter;
using Update = Counters::Update;

// Reads how one scalar of the result follows from that scalar of both operands.
class LeafReader {
 public:
  LeafReader(const Code& code, std::size_t leaf) : code_(code), leaf_(leaf) {}

  [[nodiscard]] std::optional<Counter> counter_of(Id id) const {
    const Node& node = code_[id];
    if (node.op == Op::select) return extreme_of(node);
    if (!are_operands(node.in[0], node.in[1])) return std::nullopt;
    switch (node.op) {
      case Op::add: return Counter{is_float(node.kind) ? Update::add_real : Update::add};
      case Op::bit_or: return Counter{Update::bit_or};
      case Op::bit_and: return Counter{Update::bit_or, true};
      case Op::bit_xor: return Counter{Update::bit_xor};
      default: return std::nullopt;
    }
  }

 private:
  // 0 or 1, or -1 for any other value.
  [[nodiscard]] int operand(Id id) const {
    const Node& node = code_[id];
    return node.op == Op::parameter && node.leaf == leaf_ ? static_cast<int>(node.imm) : -1;
  }

  [[nodiscard]] bool are_operands(Id a, Id b) const {
    return operand(a) >= 0 && operand(b) == 1 - operand(a);
  }

  [[nodiscard]] std::optional<Counter> extreme_of(const Node& choice) const {
    const Node& test = code_[choice.in[0]];
    const int chosen = operand(choice.in[1]);
    const bool passes_nan = test.op == Op::not_equal && chosen >= 0 &&
                            operand(test.in[0]) == chosen && operand(test.in[1]) == chosen;
    if (passes_nan) {
      const Node& rest = code_[choice.in[2]];
      return rest.op == Op::select ? extreme_of(rest) : std::nullopt;
    }
    const bool rises = test.op == Op::less || test.op == Op::less_equal;
    const bool falls = test.op == Op::greater || test.op == Op::greater_equal;
    if (!(rises || falls) || !are_operands(test.in[0], test.in[1]) ||
        !are_operands(choice.in[1], choice.in[2])) {
      return std::nullopt;
    }
    return Counter{Update::max, rises == (chosen == operand(test.in[0]))};
  }

  const Code& code_;
  std::size_t leaf_;
};

Term complement_if(bool wanted, const Term& x) {
  return wanted ? operate(Op::complement, x.kind, {x}) : x;
}

// Flips the bits of a scalar of that kind, or back, so that they rise with its value.
Term flipped(const Term& bits, Kind kind, bool back) {
  if (!is_float(kind))
    return is_signed(kind) ? with_literal(Op::bit_xor, bits, sign_bit(kind)) : bits;
  const Term negative = with_literal(back ? Op::less : Op::greater_equal, bits, sign_bit(kind));
  return operate(
      Op::select, bits.kind,
      {negative, complement_if(true, bits), with_literal(Op::bit_xor, bits, sign_bit(kind))});
}

Term as_double(const Term& counter) { return reinterpret(Op::bit_cast, counter, Kind::f64); }

}  // namespace

Counters::Counters(const Type& total, std::vector<Counter> counters)
    : total_(&total), counters_(std::move(counters)), kind_(adds_reals() ? Kind::u64 : Kind::u32) {
  for (const Leaf& leaf : total.leaves) kind_ = std::max(kind_, word_for(leaf.kind));
}

std::optional<Counters> Counters::of(const Trace& combine, const DeviceTraits& device) {
  const Recording& recording = combine.recording();
  const Type& total = *recording.hooks.front().result;
  if (total.leaves.size() * update_bits >= 64) return std::nullopt;
  const Code code = lower(recording, recording.hooks.front(), {});
  std::vector<Counter> counters(total.leaves.size());
  for (const Id id : code.order) {
    const Node& node = code[id];
    if (!is_statement(node.op)) continue;
    if (node.op != Op::output) return std::nullopt;
    const std::optional<Counter> counter = LeafReader(code, node.leaf).counter_of(node.in[0]);
    if (!counter || total.leaves[node.leaf].kind == Kind::f16) return std::nullopt;
    counters[node.leaf] = *counter;
  }
  Counters all(total, std::move(counters));
  return all.adds_reals() && !device.fp64 ? std::nullopt : std::optional(std::move(all));
}

const Type& Counters::type() const {
  return array_of(wide() ? type_of<std::uint64_t>() : type_of<std::uint32_t>(), counters_.size());
}

bool Counters::adds_reals() const {
  return std::ranges::count(counters_, Update::add_real, &Counter::update) != 0;
}

std::uint64_t Counters::updates() const {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < counters_.size(); ++k) {
    bits |= static_cast<std::uint64_t>(counters_[k].update) << k * update_bits;
  }
  return bits;
}

LeafList Counters::encode(Leaves total) const {
  LeafList counters(total);
  for (std::size_t k = 0; k < counters_.size(); ++k) {
    const auto [update, complemented] = counters_[k];
    const Kind kind = total[k].kind;
    const Term raw = raw_bits(update == Update::add_real ? convert(total[k], Kind::f64) : total[k]);
    Term bits =
        complement_if(complemented, update == Update::max ? flipped(raw, kind, false) : raw);
    if (update == Update::max && is_float(kind)) {
      // A NaN wins either way, and all ones turn back into one.
      const Term magnitude = with_literal(Op::bit_and, raw, sign_bit(kind) - 1);
      bits = operate(Op::select, bits.kind,
                     {with_literal(Op::greater, magnitude, infinity_bits(kind)),
                      literal_of(bits.kind, all_bits_of(kind)), bits});
    }
    counters[k] = convert(bits, kind_);
  }
  return counters;
}

LeafList Counters::decode(Leaves counters) const {
  LeafList total(*total_);
  for (std::size_t k = 0; k < counters_.size(); ++k) {
    const auto [update, complemented] = counters_[k];
    const Kind kind = total_->leaves[k].kind;
    if (update == Update::add_real) {
      total[k] = convert(as_double(counters[k]), kind);
      continue;
    }
    const Term bits = complement_if(complemented, convert(counters[k], word_for(kind)));
    total[k] = from_raw_bits(update == Update::max ? flipped(bits, kind, true) : bits, kind);
  }
  return total;
}

LeafList Counters::combine(Leaves a, Leaves b) const {
  LeafList both(a);
  for (std::size_t k = 0; k < counters_.size(); ++k) {
    const auto apply = [&](Op op) { return operate(op, kind_, {a[k], b[k]}); };
    switch (counters_[k].update) {
      case Update::add: both[k] = apply(Op::add); break;
      case Update::bit_or: both[k] = apply(Op::bit_or); break;
      case Update::bit_xor: both[k] = apply(Op::bit_xor); break;
      case Update::max: both[k] = operate(Op::select, kind_, {apply(Op::less), b[k], a[k]}); break;
      case Update::add_real:
        both[k] = raw_bits(operate(Op::add, Kind::f64, {as_double(a[k]), as_double(b[k])}));
    }
  }
  return both;
}

}  // namespace kiln::detail
