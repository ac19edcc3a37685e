// Seeded random data for tests and benchmarks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

namespace kiln::test {

/// `n` numbers between `low` and `high`, both included for integers.
template <class T>
std::vector<T> random_vector(std::size_t n, std::uint64_t seed, std::type_identity_t<T> low,
                             std::type_identity_t<T> high) {
  using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  std::conditional_t<std::is_floating_point_v<T>, std::uniform_real_distribution<T>,
                     std::uniform_int_distribution<Wide>>
      draw(low, high);
  std::mt19937_64 engine(seed);
  std::vector<T> values(n);
  for (auto&& value : values) value = static_cast<T>(draw(engine));
  return values;
}

/// `n` integers from the whole range of `T`, or floats between -1 and 1.
template <class T>
std::vector<T> random_vector(std::size_t n, std::uint64_t seed) {
  if constexpr (std::is_floating_point_v<T>) {
    return random_vector<T>(n, seed, -1, 1);
  } else {
    return random_vector<T>(n, seed, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }
}

}  // namespace kiln::test
