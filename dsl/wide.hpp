// The host's arithmetic on 128 bits, which not every compiler has a type for.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace kiln::detail {

/// The upper half of a product.
template <std::integral T>
constexpr T high_product(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<T>(Wide{a} * Wide{b} >> (8 * sizeof(T)));
  } else {
    constexpr std::uint64_t low = UINT32_MAX;
    const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
    const std::uint64_t left = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    const std::uint64_t right = (x & low) * (y >> 32) + (left & low);
    std::uint64_t high = (x >> 32) * (y >> 32) + (left >> 32) + (right >> 32);
    if constexpr (std::is_signed_v<T>) high -= (a < 0 ? y : 0) + (b < 0 ? x : 0);
    return static_cast<T>(high);
  }
}

struct WideQuotient {
  [[nodiscard]] std::uint64_t rounded_up() const { return quotient + (rest != 0 ? 1 : 0); }

  std::uint64_t quotient, rest;
};

/// Divides `high * 2^64 + low`, where `high < divisor`.
WideQuotient divide_wide(std::uint64_t high, std::uint64_t low, std::uint64_t divisor);

}  // namespace kiln::detail
