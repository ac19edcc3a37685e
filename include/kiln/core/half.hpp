// A 16-bit floating-point storage type.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

namespace kiln {

/// IEEE 754 binary16. It is storage only, on every device: arithmetic promotes it to `float`.
class half {
 public:
  /// Uninitialised, like a float.
  half() = default;
  /// Rounds to the nearest value, ties to even.
  half(float value);
  /// The same, in one rounding.
  template <std::floating_point T>
  half(T value) : bits_(nearest(value)) {}
  /// Exact.
  operator float() const;

 private:
  static std::uint16_t nearest(long double value);

  std::uint16_t bits_;
};

}  // namespace kiln

/// \cond
template <>
struct std::numeric_limits<kiln::half> : std::numeric_limits<float> {
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, min_exponent10 = -4;
  static constexpr int max_exponent = 16, max_exponent10 = 4;

#define KILN_DETAIL_X(name, bits) \
  static constexpr kiln::half name() { return std::bit_cast<kiln::half>(std::uint16_t{bits}); }
  KILN_DETAIL_X(min, 0x0400)
  KILN_DETAIL_X(max, 0x7bff)
  KILN_DETAIL_X(lowest, 0xfbff)
  KILN_DETAIL_X(epsilon, 0x1400)
  KILN_DETAIL_X(round_error, 0x3800)
  KILN_DETAIL_X(infinity, 0x7c00)
  KILN_DETAIL_X(quiet_NaN, 0x7e00)
  KILN_DETAIL_X(signaling_NaN, 0x7d00)
  KILN_DETAIL_X(denorm_min, 0x0001)
#undef KILN_DETAIL_X
};
/// \endcond
