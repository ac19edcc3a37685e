// Records the counters of sums, extremes and bitwise folds.
#include "algorithms/groups/counters.hpp"

#include <algorithm>

#include "algorithms/fold/scalar_folds.hpp"
#include "dsl/literals.hpp"
#include "dsl/recording.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail {
namespace {

using Update = Counters::Update;

Counters::Counter counter_for(ScalarFold fold, Kind kind) {
  switch (fold) {
    case ScalarFold::sum: return {is_float(kind) ? Update::add_real : Update::add};
    case ScalarFold::bit_and: return {Update::bit_or, true};
    case ScalarFold::bit_or: return {Update::bit_or};
    case ScalarFold::bit_xor: return {Update::bit_xor};
    default: return {Update::max, takes_least(fold), skips_nans(fold)};
  }
}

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
  const Type& total = *combine.recording().hooks.front().result;
  const std::vector<ScalarFold> folds = scalar_folds_of(combine);
  if (folds.empty() || folds.size() * update_bits >= 64) return std::nullopt;
  std::vector<Counter> counters;
  for (std::size_t k = 0; k < folds.size(); ++k) {
    if (total.leaves[k].kind == Kind::f16) return std::nullopt;
    counters.push_back(counter_for(folds[k], total.leaves[k].kind));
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
    const auto [update, complemented, skips_nans] = counters_[k];
    const Kind kind = total[k].kind;
    const Term raw = raw_bits(update == Update::add_real ? convert(total[k], Kind::f64) : total[k]);
    Term bits =
        complement_if(complemented, update == Update::max ? flipped(raw, kind, false) : raw);
    if (update == Update::max && is_float(kind)) {
      // A NaN always wins or always loses, and both ends turn back into one.
      const Term magnitude = with_literal(Op::bit_and, raw, sign_bit(kind) - 1);
      bits = operate(Op::select, bits.kind,
                     {with_literal(Op::greater, magnitude, infinity_bits(kind)),
                      literal_of(bits.kind, skips_nans ? 0 : all_bits_of(kind)), bits});
    }
    counters[k] = convert(bits, kind_);
  }
  return counters;
}

LeafList Counters::decode(Leaves counters) const {
  LeafList total(*total_);
  for (std::size_t k = 0; k < counters_.size(); ++k) {
    const auto [update, complemented, skips_nans] = counters_[k];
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
