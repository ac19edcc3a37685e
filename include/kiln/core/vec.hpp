// Short vectors, as element types. The traced language adds their arithmetic.
#pragma once

#include <cstddef>

#include <kiln/core/scalar.hpp>

namespace kiln {

/// 2, 3, 4, 8 or 16 lanes. Three lanes are packed; the others are aligned to their size, as in
/// OpenCL C. `v[i]` is a lane, and up to four are also named `x`, `y`, `z` and `w`.
template <detail::ScalarElement T, std::size_t N>
struct alignas(N * sizeof(T)) Vec {
  static_assert(N == 8 || N == 16, "A kiln::Vec has 2, 3, 4, 8 or 16 lanes: use a std::array.");
  T detail_lanes[N];

  constexpr T& operator[](std::size_t i) { return detail_lanes[i]; }
  constexpr const T& operator[](std::size_t i) const { return detail_lanes[i]; }
};

template <detail::ScalarElement T>
struct alignas(2 * sizeof(T)) Vec<T, 2> {
  T x, y;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : y; }
};

template <detail::ScalarElement T>
struct Vec<T, 3> {
  T x, y, z;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : z; }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : z; }
};

template <detail::ScalarElement T>
struct alignas(4 * sizeof(T)) Vec<T, 4> {
  T x, y, z, w;

  constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
  constexpr const T& operator[](std::size_t i) const {
    return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
  }
};

}  // namespace kiln
