// The shape that the hooks of a walk run over.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "engine/skeleton.hpp"

namespace kiln::detail {

/// `outers` x `rows` x `middles` x `width`. A walking hook's parameters are (i, start, outer, row,
/// middle): the flat index, that of its row's first column, and its place on the first three axes.
struct WalkShape {
  /// The part of an axis in which a stencil needs no edge test.
  struct Interior {
    std::size_t low = 0;
    std::size_t high = 1;

    void narrow_to(const Interior& other) {
      *this = {std::max(low, other.low), std::min(high, other.high)};
    }
  };

  [[nodiscard]] std::size_t lines() const { return outers * rows * middles; }
  [[nodiscard]] std::size_t volume() const { return lines() * width; }
  [[nodiscard]] bool has_edges() const {
    return outer.low + row.low + column.low != 0 || outer.high != outers || row.high != rows ||
           column.high != width;
  }

  /// In the order of `Size`.
  [[nodiscard]] SmallVector<LaunchSize, 11> sizes() const {
    return {{Size::elements, volume()},
            {Size::outers, outers},
            {Size::rows, rows},
            {Size::middles, middles},
            {Size::width, width},
            {Size::outer_low, outer.low},
            {Size::outer_high, outer.high},
            {Size::row_low, row.low},
            {Size::row_high, row.high},
            {Size::column_low, column.low},
            {Size::column_high, column.high}};
  }

  std::size_t outers = 1, rows = 1, middles = 1, width = 1;
  Interior outer = {}, row = {}, column = {};
};

inline constexpr std::size_t place_parameters = 5;

/// `x / divisor` is `x * factor >> shift`, by Granlund and Montgomery's rounded-up reciprocal.
struct Reciprocal {
  static constexpr std::uint64_t limit = std::uint64_t{1} << 31;  ///< Of both `x` and the divisor.

  explicit Reciprocal(std::uint64_t divisor)
      : shift(std::bit_width(divisor - 1) + 31),
        factor(((std::uint64_t{1} << shift) + divisor - 1) / divisor) {}

  std::uint64_t shift;
  std::uint64_t factor;
};

}  // namespace kiln::detail
