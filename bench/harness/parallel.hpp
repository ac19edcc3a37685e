// Spreads the making and checking of large inputs over the host's cores.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace bench {

/// The sum of `term(i)` for each `i` below `n`, modulo 2^64.
template <class F>
std::uint64_t parallel_sum(std::size_t n, const F& term) {
  const std::size_t share =
      std::max<std::size_t>(n / std::max(std::thread::hardware_concurrency(), 1U) + 1, 1 << 16);
  std::vector<std::future<std::uint64_t>> parts;
  for (std::size_t first = 0; first < n; first += share) {
    parts.push_back(
        std::async(std::launch::async, [&term, first, end = std::min(first + share, n)] {
          std::uint64_t sum = 0;
          for (std::size_t i = first; i < end; ++i) sum += term(i);
          return sum;
        }));
  }
  std::uint64_t sum = 0;
  for (auto& part : parts) sum += part.get();
  return sum;
}

/// `element(i)` for each `i` below `n`.
template <class T, class F>
std::vector<T> parallel_vector(std::size_t n, const F& element) {
  std::vector<T> values(n);
  parallel_sum(n, [&](std::size_t i) {
    values[i] = static_cast<T>(element(i));
    return 0U;
  });
  return values;
}

}  // namespace bench
