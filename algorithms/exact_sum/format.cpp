// Rounds an exact sum, with integers alone.
#include "algorithms/exact_sum/format.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "dsl/literals.hpp"

namespace kiln::detail {

void ExactFormat::carry(std::span<std::uint64_t> sum) const {
  for (std::size_t k = 0; k + 1 < digits; ++k) {
    sum[k + 1] += static_cast<std::uint64_t>(static_cast<std::int64_t>(sum[k]) >> digit_bits);
    sum[k] &= (std::uint64_t{1} << digit_bits) - 1;
  }
}

std::uint64_t ExactFormat::rounded(std::span<const std::uint64_t> sum) const {
  const std::uint64_t infinity = infinity_bits(kind);
  const auto met = [&](Special special) { return sum[digits + special] != 0; };
  if (met(not_a_number) || (met(plus_infinity) && met(minus_infinity))) {
    return infinity | infinity >> 1;
  }
  if (met(plus_infinity)) return infinity;
  if (met(minus_infinity)) return infinity | sign_bit(kind);

  std::vector<std::uint64_t> magnitude(sum.data(), sum.data() + digits);
  carry(magnitude);
  const bool negative = static_cast<std::int64_t>(magnitude.back()) < 0;
  if (negative) {
    for (std::uint64_t& digit : magnitude) digit = -digit;
    carry(magnitude);
  }
  std::size_t length = 0;
  for (std::size_t k = 0; k < digits; ++k) {
    if (magnitude[k] != 0) length = k * digit_bits + std::bit_width(magnitude[k]);
  }
  const auto bit = [&](std::size_t place) {
    const std::size_t k = std::min(place / digit_bits, digits - 1);
    return magnitude[k] >> (place - k * digit_bits) & 1;
  };

  const std::size_t dropped = length - std::min(length, fraction_bits + 1);
  std::uint64_t kept = 0;
  for (std::size_t place = length; place-- > dropped;) kept = kept << 1 | bit(place);
  if (dropped != 0 && bit(dropped - 1) != 0) {
    std::uint64_t rounds_up = kept & 1;
    for (std::size_t place = 0; place + 1 < dropped; ++place) rounds_up |= bit(place);
    kept += rounds_up;
  }
  // The leading bit of `kept` adds one to the exponent, and so does a carry out of it.
  const std::uint64_t bits = (static_cast<std::uint64_t>(dropped) << fraction_bits) + kept;
  return std::min(bits, infinity) | (negative ? sign_bit(kind) : 0);
}

}  // namespace kiln::detail
