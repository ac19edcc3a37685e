// Rounds sizes up.
#pragma once

#include <cstddef>

namespace kiln::detail {

constexpr std::size_t divide_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit; }

/// The least multiple of `unit` that is at least `n`.
constexpr std::size_t round_up(std::size_t n, std::size_t unit) {
  return divide_up(n, unit) * unit;
}

}  // namespace kiln::detail
