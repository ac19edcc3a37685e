// Makes up index arithmetic, on untyped terms. Every choice follows from a generator that is passed
// down by value, so each run of a body makes the same ones.
#include "tests/dsl/optimise/index_program.hpp"

#include <random>

#include <kiln/dsl/control.hpp>

namespace kiln::test {
namespace {

using detail::Kind;
using detail::Op;
using detail::operate;
using detail::Term;
using Dice = std::minstd_rand;

Term number(std::int64_t value, bool baked = false) {
  return {.bits = static_cast<std::uint64_t>(value), .kind = Kind::i64, .baked = baked};
}

Kind any_kind(Dice& dice) {
  constexpr Kind kinds[] = {Kind::i64, Kind::i64, Kind::u64, Kind::u64, Kind::i32, Kind::u32};
  return kinds[dice() % std::size(kinds)];
}

// Signed overflow is undefined on a device, so a signed result is made of operands that are small
// enough, or else through the unsigned kind.
Term ring(Op op, Kind kind, const Term& a, const Term& b, bool small) {
  if (small && kind == Kind::i64) {
    return operate(op, kind, {convert(a, Kind::i32), convert(b, Kind::i32)});
  }
  return convert(operate(op, size_of(kind) == 8 ? Kind::u64 : Kind::u32, {a, b}), kind);
}

class Maker {
 public:
  explicit Maker(const std::vector<std::int64_t>& captured) : captured_(captured) {}

  // Each step adds a value to those that later ones choose from.
  Term run(Dice dice, std::vector<Term> values, int steps, int depth) const {
    Term digest = number(0, true);
    for (int k = 0; k < steps; ++k) {
      values.push_back(step(dice, values, depth));
      digest =
          operate(Op::add, Kind::u64,
                  {operate(Op::multiply, Kind::u64, {digest, number(31, true)}), values.back()});
    }
    return depth == 0 ? digest : values.back();
  }

 private:
  Term host(Dice& dice) const {
    if (dice() % 2 == 0) return number(captured_[dice() % captured_.size()]);
    return number(static_cast<std::int64_t>(dice() % 40) - 8, dice() % 4 == 0);
  }

  static Term recent(Dice& dice, const std::vector<Term>& values) {
    return values[dice() % 2 == 0 ? values.size() - 1 : dice() % values.size()];
  }

  Term step(Dice& dice, const std::vector<Term>& values, int depth) const {
    const Kind kind = any_kind(dice);
    const Term a = recent(dice, values);
    const Term b = dice() % 3 == 0 ? recent(dice, values) : host(dice);
    const auto test = [&] {
      return operate(static_cast<Op>(static_cast<int>(Op::equal) + dice() % 6), kind, {a, b});
    };
    const std::uint32_t choice = dice() % (depth < 2 ? 16 : 13);
    switch (choice) {
      case 0:
      case 1: return ring(Op::add, kind, a, b, dice() % 2 == 0);
      case 2: return ring(Op::subtract, kind, a, b, dice() % 2 == 0);
      case 3: return ring(Op::multiply, kind, a, b, dice() % 2 == 0);
      case 4:
      case 5:
      case 6: {
        const Term positive = operate(Op::greater, kind, {b, number(0, true)});
        const Term divisor = operate(Op::select, kind, {positive, b, number(7)});
        return operate(choice == 4 ? Op::divide : Op::remainder, kind, {a, divisor});
      }
      case 7:
        return operate(static_cast<Op>(static_cast<int>(Op::bit_and) + dice() % 3), kind, {a, b});
      case 8: return operate(Op::shift_right, kind, {a, number(dice() % 31)});
      case 9: return ring(Op::shift_left, kind, a, number(dice() % 12), false);
      case 10: return operate(Op::select, kind, {test(), a, b});
      case 11: return operate(Op::select, kind, {test(), b, operate(Op::complement, kind, {a})});
      case 12: return convert(a, static_cast<Kind>(dice() % (static_cast<int>(Kind::u64) + 1)));
      case 13: return repeated(Dice(dice()), values, depth);
      default: {
        const Term condition = test();
        return changed(Dice(dice()), values, condition, depth);
      }
    }
  }

  // A host loop, whose passes differ in one number.
  Term repeated(Dice dice, std::vector<Term> values, int depth) const {
    const std::int64_t passes = 3 + dice() % (depth == 0 ? 12 : 2);
    const bool regular = dice() % 2 == 0;
    Term total = convert(values.back(), Kind::u64);
    values.emplace_back();
    for (std::int64_t k = 0; k < passes; ++k) {
      values.back() =
          operate(Op::bit_xor, Kind::i64, {values[0], number(regular ? 3 * k - 5 : k * k)});
      total = operate(Op::add, Kind::u64, {total, run(dice, values, 3, depth + 1)});
    }
    return total;
  }

  // A variable that a condition or a loop changes.
  Term changed(Dice dice, const std::vector<Term>& values, const Term& condition, int depth) const {
    const Kind kind = any_kind(dice);
    detail::Cell variable(detail::Cell::AsVariable{}, recent(dice, values), kind);
    const std::uint32_t form = dice() % 3;
    const Term first = number(static_cast<std::int64_t>(dice() % 4) - 1);
    const Term last =
        operate(Op::bit_and, Kind::i64, {form == 1 ? host(dice) : values.back(), number(3)});
    const Kind counter = any_kind(dice);
    const auto body = [&](const Term& added) {
      std::vector<Term> more = values;
      more.insert(more.end(), {convert(variable.term(), kind), added});
      variable.assign(run(dice, more, 3, depth + 1));
    };
    if (form == 0) {
      detail::run_when(condition, [&] { body(values[0]); });
    } else {
      detail::run_for(first, last, counter, body);
    }
    return convert(variable.term(), kind);
  }

  const std::vector<std::int64_t>& captured_;
};

}  // namespace

Value<std::uint64_t> IndexProgram::operator()(const detail::IndexValue& i) const {
  Dice dice(static_cast<std::uint32_t>(seed * 2654435761U % 2147483646U + 1));
  return detail::from_term<Value<std::uint64_t>>(Maker(captured).run(dice, {term(i)}, 12, 0));
}

}  // namespace kiln::test
