// Makes and checks the large inputs of benchmarks, quickly and the same on every machine.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace bench {

/// The bits at `index` of the SplitMix64 stream that `seed` picks.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = ((seed << 40) + index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// `n` integers from the whole range of `T`, or floats in [0, 1).
template <class T>
std::vector<T> random_data(std::size_t n, std::uint64_t seed) {
  std::vector<T> values(n);
  for (std::size_t i = 0; i < n; ++i) {
    const std::uint64_t bits = random_bits(seed, i);
    if constexpr (std::is_floating_point_v<T>) {
      values[i] = static_cast<T>(static_cast<std::int32_t>(bits >> 40)) / T{1 << 24};
    } else {
      values[i] = static_cast<T>(bits);
    }
  }
  return values;
}

/// Whether `value` is within `tolerance` of `expected`: relatively, or absolutely below 1.
inline bool close(double value, double expected, double tolerance) {
  return std::abs(value - expected) <=
         tolerance * (std::abs(expected) > 1 ? std::abs(expected) : 1);
}

}  // namespace bench
