// A 16-bit floating-point storage type.
#pragma once

#include <cstdint>

namespace kiln {

/// IEEE 754 binary16. It is storage only, on every device: arithmetic promotes it to `float`.
class half {
 public:
  /// Uninitialised, like a float.
  half() = default;
  /// Rounds to the nearest value, ties to even.
  half(float value);
  /// Exact.
  operator float() const;

 private:
  std::uint16_t bits_;
};

}  // namespace kiln
