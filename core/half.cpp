// Converts between half and float.
#include <kiln/core/half.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln {
namespace {

constexpr unsigned sign_bit = 0x8000;
constexpr unsigned infinity_bits = 0x7c00;
constexpr int fraction_bits = 10;
constexpr int least_exponent = -14;

template <class T>
unsigned magnitude_bits(T magnitude) {
  if (std::isnan(magnitude)) return infinity_bits | 0x200;
  if (magnitude >= 65520.0f) return infinity_bits;
  const int exponent = std::max(std::ilogb(magnitude), least_exponent);
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const T significand = std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent));
  return ((exponent - least_exponent) << fraction_bits) + static_cast<unsigned>(significand);
}

template <class T>
std::uint16_t nearest_bits(T value) {
  return (std::signbit(value) ? sign_bit : 0) | magnitude_bits(std::fabs(value));
}

float magnitude_of(unsigned bits) {
  if (bits > infinity_bits) return std::numeric_limits<float>::quiet_NaN();
  if (bits == infinity_bits) return std::numeric_limits<float>::infinity();
  const int steps = std::max(static_cast<int>(bits >> fraction_bits) - 1, 0);
  return std::ldexp(static_cast<float>(bits - (steps << fraction_bits)),
                    steps + least_exponent - fraction_bits);
}

}  // namespace

half::half(float value) : bits_(nearest_bits(value)) {}

std::uint16_t half::nearest(long double value) { return nearest_bits(value); }

half::operator float() const {
  return std::copysign(magnitude_of(bits_ & ~sign_bit), (bits_ & sign_bit) != 0 ? -1.0f : 1.0f);
}

}  // namespace kiln
