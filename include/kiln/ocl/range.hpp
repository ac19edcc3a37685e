// Sizes and positions in one to three dimensions, and the range of a launch.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

namespace kiln::ocl {

namespace detail {
[[noreturn]] void throw_negative(long long value);

template <std::integral I>
constexpr std::size_t to_size(I value) {
  if constexpr (std::signed_integral<I>) {
    if (value < 0) throw_negative(value);
  }
  return static_cast<std::size_t>(value);
}
}  // namespace detail

/// One to three integers of any type, x first. Those left out are `Rest`.
template <std::size_t Rest>
struct Coordinates {
  constexpr Coordinates() = default;
  template <std::integral... I>
  requires(sizeof...(I) >= 1 && sizeof...(I) <= 3) constexpr Coordinates(I... given) {
    ((values[dimensions++] = detail::to_size(given)), ...);
  }

  constexpr std::size_t operator[](std::size_t d) const { return values[d]; }
  [[nodiscard]] constexpr const std::size_t* data() const { return values.data(); }
  friend constexpr bool operator==(const Coordinates& a, const Coordinates& b) {
    return a.values == b.values;
  }

  std::array<std::size_t, 3> values = {Rest, Rest, Rest};
  unsigned dimensions = 0;  ///< How many were given.
};

/// A size. The dimensions left out are 1.
using Extent = Coordinates<1>;
/// A position. The coordinates left out are 0.
using Origin = Coordinates<0>;

/// The work-items of a launch: `NdRange{w, h}.with_group({16, 16})`. An empty one launches nothing.
struct NdRange {
  template <std::integral... I>
  requires(sizeof...(I) >= 1 && sizeof...(I) <= 3) constexpr NdRange(I... sizes)
      : global(sizes...) {}
  constexpr explicit NdRange(Extent size) : global(size) {}

  /// The size of a work-group.
  [[nodiscard]] constexpr NdRange with_group(Extent size) const {
    NdRange range = *this;
    range.group = size;
    return range;
  }
  /// The first global id.
  [[nodiscard]] constexpr NdRange with_offset(Origin first) const {
    NdRange range = *this;
    range.offset = first;
    return range;
  }

  Extent global;
  Extent group;  ///< With no dimensions, the driver chooses.
  Origin offset;
};

/// Where a box lies in linear memory. In the typed transfers all of it counts elements; in the
/// `_bytes` forms x and the pitches count bytes. A pitch of zero is that of the packed box.
struct Rect {
  Origin origin = {};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

/// A part of an image, in pixels. An array's layer is the coordinate after the last spatial one.
struct Region {
  Origin origin = {};
  Extent size = {};  ///< With no dimensions, all from `origin` on.
};

}  // namespace kiln::ocl
