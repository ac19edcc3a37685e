// The long integer that holds an exact sum, and its rounding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <kiln/core/type.hpp>

namespace kiln::detail {

/// Signed digits from the lowest up, and then a count for each `Special`.
struct ExactFormat {
  enum Special { not_a_number, plus_infinity, minus_infinity, specials };

  /// Of a float or a double. The last digit has room for the sum of 2^40 of the largest.
  static constexpr ExactFormat of(Kind kind) {
    return kind == Kind::f32 ? ExactFormat{kind, 23, 16, 17, 1 << 22}
                             : ExactFormat{kind, 52, 32, 66, 1 << 10};
  }

  [[nodiscard]] constexpr std::size_t words() const { return digits + specials; }

  /// Leaves all digits but the last within `digit_bits`, so that many such sums can be added.
  void carry(std::span<std::uint64_t> sum) const;
  /// The bits of the nearest number, or of the even one of two. A sum of zero is +0.
  [[nodiscard]] std::uint64_t rounded(std::span<const std::uint64_t> sum) const;

  Kind kind;
  std::size_t fraction_bits;
  std::size_t digit_bits;
  std::size_t digits;
  std::size_t uncarried;  ///< The values that a digit can take between carries.
};

}  // namespace kiln::detail
