// What a specialised program takes for granted about the numbers that a call passes to it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// About one number.
struct Fact {
  enum class Is : std::uint8_t {
    unknown,
    literal,  ///< It has the bits of `value`.
    below,    ///< It is not negative, and is less than `value`.
  };

  Is is = Is::unknown;
  std::uint64_t value = 0;
  /// For a slot that is no literal: an earlier one that always equals it.
  std::optional<std::uint32_t> same_as = {};

  [[nodiscard]] bool is_literal() const { return is == Is::literal; }
};

/// The sizes of a launch, as far as they bound what its hooks are given.
enum class Size : std::uint8_t {
  elements,  ///< Above every hook's index.
  // The shape that a hook of (i, start, outer, row, middle) walks.
  outers,
  rows,
  middles,
  width,
  // The part of it in which a stencil needs no edge test.
  outer_low,
  outer_high,
  row_low,
  row_high,
  column_low,
  column_high,
  // Of a whole kernel, in each dimension.
  grid_x,
  grid_y,
  grid_z,
  group_x,
  group_y,
  group_z,
};
inline constexpr std::size_t size_count = static_cast<std::size_t>(Size::group_z) + 1;

constexpr Size operator+(Size first, std::size_t steps) {
  return static_cast<Size>(static_cast<std::size_t>(first) + steps);
}

/// The positions of a walking hook's parameters.
enum WalkParameter : std::uint64_t {
  start_parameter = 1,
  outer_parameter,
  row_parameter,
  middle_parameter
};

/// Which ends of a resource lie on a 16-byte boundary.
enum class Alignment : std::uint8_t { none, start, both_ends };

/// An empty list knows nothing.
struct Facts {
  std::vector<Fact> slots;
  std::vector<Fact> counts;           ///< By resource.
  std::vector<Alignment> alignments;  ///< By resource.
  std::array<Fact, size_count> sizes;
  /// How far the hook stays from both ends of each axis: x, y and z, or column, row and outer. An
  /// axis with a margin has a literal size.
  std::array<std::uint32_t, 3> margins = {};

  [[nodiscard]] const Fact& operator[](Size size) const {
    return sizes[static_cast<std::size_t>(size)];
  }
  [[nodiscard]] Fact& operator[](Size size) { return sizes[static_cast<std::size_t>(size)]; }
};

}  // namespace kiln::detail
