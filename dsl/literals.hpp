// Short spellings for compiled code that records literals, and arithmetic on bits.
#pragma once

#include <kiln/dsl/builder.hpp>

namespace kiln::detail {

constexpr Term literal_of(Kind kind, std::uint64_t bits) {
  return {.bits = bits, .kind = kind, .baked = true};
}

inline constexpr Term zero_index = literal_of(Kind::i64, 0);
inline constexpr Term true_term = literal_of(Kind::boolean, 1);

/// `x op number`, in the kind of `x`.
inline Term with_literal(Op op, const Term& x, std::uint64_t number) {
  return operate(op, x.kind, {x, literal_of(x.kind, number)});
}

constexpr std::uint64_t sign_bit(Kind kind) { return std::uint64_t{1} << (8 * size_of(kind) - 1); }

constexpr std::uint64_t infinity_bits(Kind kind) {
  if (kind == Kind::f16) return 0x7c00;
  return kind == Kind::f32 ? 0x7f800000 : 0x7ff0000000000000;
}

constexpr Kind unsigned_like(Kind kind) {
  const std::size_t size = size_of(kind);
  if (size <= 2) return size == 1 ? Kind::u8 : Kind::u16;
  return size == 4 ? Kind::u32 : Kind::u64;
}

/// The kind in which the bits of `kind` are worked on.
constexpr Kind word_for(Kind kind) { return size_of(kind) == 8 ? Kind::u64 : Kind::u32; }

/// The bits of `x`, with zeros above them, in `word_for` its kind.
inline Term raw_bits(const Term& x) {
  const Kind same_size = unsigned_like(x.kind);
  const bool is_cast = is_signed(x.kind) || is_float(x.kind);
  return convert(is_cast ? reinterpret(Op::bit_cast, x, same_size) : convert(x, same_size),
                 word_for(x.kind));
}

/// The scalar whose `raw_bits` these are.
inline Term from_raw_bits(const Term& bits, Kind kind) {
  if (!is_float(kind)) return convert(bits, kind);
  return reinterpret(Op::bit_cast, convert(bits, unsigned_like(kind)), kind);
}

}  // namespace kiln::detail
