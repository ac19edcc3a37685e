// Records the standard orders, as comparisons and as unsigned keys.
#include <kiln/algorithms/order.hpp>

#include "dsl/ir.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail {
namespace {

// Integer operations alone, so that fast math and flushed denormals change no order.
Term rising_bits(const Term& x, bool descending) {
  const Kind word = word_for(x.kind);
  const Term raw = raw_bits(x);
  const std::uint64_t sign = sign_bit(x.kind);
  if (!is_float(x.kind)) {
    const std::uint64_t flip =
        (is_signed(x.kind) ? sign : 0) ^ (descending ? all_bits_of(x.kind) : 0);
    return flip == 0 ? raw : with_literal(Op::bit_xor, raw, flip);
  }
  // The magnitude is a distance from the middle of the range, where both zeros meet.
  const Term magnitude = with_literal(Op::bit_and, raw, sign - 1);
  const Term below = operate(Op::subtract, word, {literal_of(word, sign), magnitude});
  const Term low_half = with_literal(descending ? Op::less : Op::greater_equal, raw, sign);
  const Term number =
      operate(Op::select, word, {low_half, below, with_literal(Op::bit_or, raw, sign)});
  return operate(Op::select, word,
                 {with_literal(Op::greater, magnitude, infinity_bits(x.kind)),
                  literal_of(word, all_bits_of(x.kind)), number});
}

}  // namespace

Term precedes(std::span<const Term> a, std::span<const Term> b, bool descending) {
  Term result;
  for (std::size_t k = a.size(); k-- > 0;) {
    const bool plain = is_integer(a[k].kind);
    const Term x = plain ? (descending ? b : a)[k] : rising_bits(a[k], descending);
    const Term y = plain ? (descending ? a : b)[k] : rising_bits(b[k], descending);
    const Kind kind = size_of(x.kind) < 4 ? Kind::i32 : x.kind;
    const Term before = operate(Op::less, kind, {x, y});
    result = k + 1 == a.size() ? before
                               : operate(Op::select, Kind::boolean,
                                         {operate(Op::equal, kind, {x, y}), result, before});
  }
  return result;
}

Term radix_bits(std::span<const Term> key, Kind bits, bool descending) {
  const Kind word = word_for(bits);
  Term result = rising_bits(key.front(), descending);
  for (const Term& leaf : key.subspan(1)) {
    const Term room =
        operate(Op::shift_left, word, {result, literal_of(word, 8 * size_of(leaf.kind))});
    result = operate(Op::bit_or, word, {room, rising_bits(leaf, descending)});
  }
  return convert(result, bits);
}

Term ties_with_other(const Term& x) {
  if (!is_float(x.kind)) return {.bits = 0, .kind = Kind::boolean, .baked = true};
  const Kind word = word_for(x.kind);
  const Term raw = raw_bits(x);
  const Term negative_zero = operate(Op::equal, word, {raw, literal_of(word, sign_bit(x.kind))});
  const Term nan =
      operate(Op::equal, word, {rising_bits(x, false), literal_of(word, all_bits_of(x.kind))});
  return operate(Op::bit_or, Kind::boolean, {negative_zero, nan});
}

Term same_scalars(std::span<const Term> a, std::span<const Term> b) {
  Term result = {.bits = 1, .kind = Kind::boolean, .baked = true};
  for (std::size_t k = 0; k < a.size(); ++k) {
    const Kind small = is_float(a[k].kind) ? Kind::f32 : Kind::i32;
    const Kind kind = size_of(a[k].kind) < 4 ? small : a[k].kind;
    result = operate(Op::bit_and, Kind::boolean, {result, operate(Op::equal, kind, {a[k], b[k]})});
  }
  return result;
}

}  // namespace kiln::detail
