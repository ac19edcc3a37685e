// The shape of a kernel launch.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace kiln {

namespace detail {

[[noreturn]] void refuse_negative_count(std::int64_t value);

/// A count given as any integer, so that braces accept `int` and `std::size_t` side by side.
struct Count {
  template <std::integral I>
  Count(I n) : value(static_cast<std::size_t>(n)) {
    if constexpr (std::is_signed_v<I>) {
      if (n < 0) refuse_negative_count(n);
    }
  }

  std::size_t value;
};

}  // namespace detail

/// How many work-items a kernel runs, in one to three dimensions. It is never rounded up, and one
/// with an extent of zero runs nothing. A negative extent throws `UsageError`.
class Grid {
 public:
  template <std::integral... I>
  explicit Grid(I... extents) : dimensions_(sizeof...(I)) {
    static_assert(sizeof...(I) >= 1 && sizeof...(I) <= 3,
                  "A kiln::Grid has one, two or three extents.");
    std::size_t d = 0;
    ((extents_[d++] = detail::Count(extents).value), ...);
  }

  /// The same grid in work-groups of this shape, which must divide it in every dimension.
  [[nodiscard]] Grid with_group(std::initializer_list<detail::Count> group) const;
  [[nodiscard]] Grid with_group(detail::Count size) const { return with_group({size}); }

  [[nodiscard]] unsigned dimensions() const { return dimensions_; }
  /// Work-items in each dimension; 1 past `dimensions()`.
  [[nodiscard]] const std::array<std::size_t, 3>& extents() const { return extents_; }
  /// The work-group's shape, with 1 past `dimensions()`; all zero if the driver chooses it.
  [[nodiscard]] const std::array<std::size_t, 3>& group() const { return group_; }
  [[nodiscard]] bool has_group() const { return group_[0] != 0; }
  [[nodiscard]] bool empty() const {
    return extents_[0] == 0 || extents_[1] == 0 || extents_[2] == 0;
  }

 private:
  unsigned dimensions_;
  std::array<std::size_t, 3> extents_ = {1, 1, 1};
  std::array<std::size_t, 3> group_ = {};
};

}  // namespace kiln
