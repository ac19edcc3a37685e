// Bounds on integers, and what each operation makes of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// Both ends are included. Unsigned 8-byte values count as the signed ones with the same bits, so
/// their bounds say how they compare only if `low` is not negative.
struct Interval {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;

  [[nodiscard]] bool is_point() const { return low == high; }
  [[nodiscard]] bool within(Interval other) const { return low >= other.low && high <= other.high; }
  [[nodiscard]] Interval joined(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// All values of `kind`. Nothing is known of floats.
Interval limits_of(Kind kind);

/// The value with these bits, alone.
Interval point_of(Kind kind, std::uint64_t bits);

/// What is known of a value: it equals a number in `modular`, modulo 2 to the width of its kind. So
/// `x - 1u + n` has tight bounds though its first step may wrap.
struct Bounds {
  Interval modular;
  Kind kind = Kind::i64;

  /// Of the value itself.
  [[nodiscard]] Interval actual() const;
};

/// The bounds of a pure `node`, or of the counter of a `begin_for`. Overflow is taken to wrap.
Bounds bounds_of(const Node& node, const std::array<Bounds, 3>& operands);

/// Whether `node` is a sum, difference, product, left shift or cast of integers that cannot wrap.
bool cannot_wrap(const Node& node, const std::array<Bounds, 3>& operands);

}  // namespace kiln::detail
