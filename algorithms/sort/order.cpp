// Records the standard orders, as comparisons and as unsigned keys.
#include <kiln/algorithms/order.hpp>

namespace kiln::detail {
namespace {

std::uint64_t sign_bit(Kind kind) { return std::uint64_t{1} << (8 * size_of(kind) - 1); }
std::uint64_t all_bits(Kind kind) { return 2 * sign_bit(kind) - 1; }

std::uint64_t infinity_bits(Kind kind) {
  if (kind == Kind::f16) return 0x7c00;
  return kind == Kind::f32 ? 0x7f800000 : 0x7ff0000000000000;
}

Kind unsigned_like(Kind kind) {
  const std::size_t size = size_of(kind);
  if (size <= 2) return size == 1 ? Kind::u8 : Kind::u16;
  return size == 4 ? Kind::u32 : Kind::u64;
}

// The kind in which the bits of `kind` are worked on.
Kind word_for(Kind kind) { return size_of(kind) == 8 ? Kind::u64 : Kind::u32; }

Term word_literal(std::uint64_t bits, Kind word) {
  return {.bits = bits, .kind = word, .baked = true};
}

// Integer operations alone, so that fast math and flushed denormals change no order.
Term rising_bits(const Term& x, bool descending) {
  const Kind word = word_for(x.kind);
  const Kind same_size = unsigned_like(x.kind);
  const auto with = [&](Op op, const Term& a, std::uint64_t b) {
    return operate(op, word, {a, word_literal(b, word)});
  };
  const Term raw =
      convert(is_signed(x.kind) || is_float(x.kind) ? reinterpret(Op::bit_cast, x, same_size)
                                                    : convert(x, same_size),
              word);
  const std::uint64_t sign = sign_bit(x.kind);
  if (!is_float(x.kind)) {
    const std::uint64_t flip = (is_signed(x.kind) ? sign : 0) ^ (descending ? all_bits(x.kind) : 0);
    return flip == 0 ? raw : with(Op::bit_xor, raw, flip);
  }
  // The magnitude is a distance from the middle of the range, where both zeros meet.
  const Term magnitude = with(Op::bit_and, raw, sign - 1);
  const Term below = operate(Op::subtract, word, {word_literal(sign, word), magnitude});
  const Term low_half = with(descending ? Op::less : Op::greater_equal, raw, sign);
  const Term number = operate(Op::select, word, {low_half, below, with(Op::bit_or, raw, sign)});
  return operate(Op::select, word,
                 {with(Op::greater, magnitude, infinity_bits(x.kind)),
                  word_literal(all_bits(x.kind), word), number});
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
        operate(Op::shift_left, word, {result, word_literal(8 * size_of(leaf.kind), word)});
    result = operate(Op::bit_or, word, {room, rising_bits(leaf, descending)});
  }
  return convert(result, bits);
}

Term ties_with_other(const Term& x) {
  if (!is_float(x.kind)) return {.bits = 0, .kind = Kind::boolean, .baked = true};
  const Kind word = word_for(x.kind);
  const Term raw = convert(reinterpret(Op::bit_cast, x, unsigned_like(x.kind)), word);
  const Term negative_zero = operate(Op::equal, word, {raw, word_literal(sign_bit(x.kind), word)});
  const Term nan =
      operate(Op::equal, word, {rising_bits(x, false), word_literal(all_bits(x.kind), word)});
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
