// Arithmetic on sizes that must not wrap around.
#pragma once

#include <concepts>
#include <limits>
#include <optional>

namespace kiln::detail {

/// `a * b + c`, unless that does not fit.
template <std::unsigned_integral T>
constexpr std::optional<T> checked_multiply_add(T a, T b, T c = 0) {
  if (b != 0 && a > (std::numeric_limits<T>::max() - c) / b) return std::nullopt;
  return a * b + c;
}

}  // namespace kiln::detail
