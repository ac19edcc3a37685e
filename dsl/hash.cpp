// Records or computes the hash of a key.
#include <kiln/dsl/hash.hpp>

#include "dsl/literals.hpp"

namespace kiln::detail {
namespace {

// A bijection. The multipliers are those of SplitMix64.
Term mixed(Term x) {
  const auto fold_down = [&](std::uint64_t places) {
    x = operate(Op::bit_xor, Kind::u64, {x, with_literal(Op::shift_right, x, places)});
  };
  fold_down(32);
  x = with_literal(Op::multiply, x, 0xbf58476d1ce4e5b9);
  fold_down(29);
  x = with_literal(Op::multiply, x, 0x94d049bb133111eb);
  fold_down(32);
  return x;
}

}  // namespace

// Integer operations alone, so that fast math and flushed subnormals join no keys.
Term key_bits(const Term& x) {
  const Term raw = raw_bits(x);
  if (!is_float(x.kind)) return raw;
  const std::uint64_t infinity = infinity_bits(x.kind);
  const Term magnitude = with_literal(Op::bit_and, raw, sign_bit(x.kind) - 1);
  const Term number =
      operate(Op::select, raw.kind, {with_literal(Op::equal, magnitude, 0), magnitude, raw});
  const Term quiet_nan = literal_of(raw.kind, infinity | infinity >> 1);
  return operate(Op::select, raw.kind,
                 {with_literal(Op::greater, magnitude, infinity), quiet_nan, number});
}

Term hash_of(std::span<const Term> key) {
  Term state = literal_of(Kind::u64, 0x9e3779b97f4a7c15);
  std::size_t filled = 0;
  for (const Term& leaf : key) {
    if (filled + key_width(leaf.kind) > 64) {
      state = mixed(state);
      filled = 0;
    }
    const Term placed = with_literal(Op::shift_left, convert(key_bits(leaf), Kind::u64), filled);
    state = operate(Op::bit_xor, Kind::u64, {state, placed});
    filled += key_width(leaf.kind);
  }
  return mixed(state);
}

}  // namespace kiln::detail
