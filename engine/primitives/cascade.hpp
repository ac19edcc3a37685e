// How folds keep their chains of float additions short. See cascade.cl.
//
// Each addition loses at most 2^-24 of its result. No element passes through more than 167 of them
// in a fold of up to `accurate_count` elements, so a sum of one sign is right to within 1e-5.
#pragma once

#include <cstddef>

namespace kiln::detail {

inline constexpr std::size_t accurate_count = std::size_t{1} << 28;

/// Each level of a cascade joins up to 2^bits values.
struct CascadeShape {
  std::size_t bits = 4;
  std::size_t levels = 1;
  bool in_registers = true;
};

/// A CPU keeps its levels in memory, where those that go unused cost nothing.
inline constexpr CascadeShape cpu_cascade = {3, 8, false};

/// A GPU keeps them in registers, so it has only as many as `count` values need.
constexpr CascadeShape gpu_cascade(std::size_t count, std::size_t bits = 4) {
  CascadeShape shape = {bits, 1};
  for (; count > std::size_t{3} << (bits - 1); count >>= bits) ++shape.levels;
  return shape;
}

}  // namespace kiln::detail
