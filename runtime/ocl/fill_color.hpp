// A colour as the command that fills an image takes it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <kiln/ocl/enums.hpp>
#include <limits>

namespace kiln::ocl::detail {

class FillColor {
 public:
  FillColor(ChannelType type, const std::array<double, 4>& color) {
    std::ranges::transform(color, bits_.begin(),
                           [type](double v) { return channel_bits(type, v); });
  }

  [[nodiscard]] const void* data() const { return bits_.data(); }

 private:
  template <class Integer>
  static std::uint32_t saturated(double value) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(value)) return 0;
    const double clamped = std::clamp<double>(std::round(value), Limits::min(), Limits::max());
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(clamped));
  }

  /// A fill takes ints, uints or floats, depending on the format.
  static std::uint32_t channel_bits(ChannelType type, double value) {
    switch (type) {
      case ChannelType::signed_int8: return saturated<std::int8_t>(value);
      case ChannelType::signed_int16: return saturated<std::int16_t>(value);
      case ChannelType::signed_int32: return saturated<std::int32_t>(value);
      case ChannelType::unsigned_int8: return saturated<std::uint8_t>(value);
      case ChannelType::unsigned_int16: return saturated<std::uint16_t>(value);
      case ChannelType::unsigned_int32: return saturated<std::uint32_t>(value);
      default: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    }
  }

  alignas(16) std::array<std::uint32_t, 4> bits_{};
};

}  // namespace kiln::ocl::detail
