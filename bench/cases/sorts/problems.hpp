// Sorts of several key types and distributions, sorts by key and by comparator, a merge and top_k.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"
#include "bench/harness/parallel.hpp"

namespace bench {

/// A number that depends on which keys there are, and not on their order.
template <class T>
std::uint64_t fingerprint(const std::vector<T>& keys) {
  return parallel_sum(keys.size(), [&](std::size_t i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &keys[i], sizeof(T));
    return random_bits(0, bits);
  });
}

template <class T>
std::vector<T> random_keys(std::size_t n) {
  return parallel_vector<T>(n, [](std::size_t i) { return random_bits(1, i); });
}

/// Keys to sort in place. Putting them back in disorder is not timed.
template <class T, class Less = std::less<>>
struct SortOf : Problem {
  explicit SortOf(std::vector<T> input)
      : Problem(input.size(), 2 * input.size() * sizeof(T)),
        keys(std::move(input)),
        expected(fingerprint(keys)) {}

  [[nodiscard]] bool check(const std::vector<T>& out) const {
    const auto falls = [&](std::size_t i) { return i > 0 && Less{}(out[i], out[i - 1]); };
    return parallel_sum(out.size(), falls) == 0 && fingerprint(out) == expected;
  }

  std::vector<T> keys;
  std::uint64_t expected;
};

/// Random keys that rise, in steps that spread them over the whole range.
inline std::vector<std::uint32_t> rising_keys(std::size_t n, std::uint64_t seed) {
  return parallel_vector<std::uint32_t>(
      n, [=](std::uint64_t i) { return (i << 32 | random_bits(seed, i) >> 32) / n; });
}

struct Sort : SortOf<std::uint32_t> {
  static constexpr const char* name = "sort";
  explicit Sort(std::size_t n) : SortOf(random_keys<std::uint32_t>(n)) {}
};

struct SortBytes : SortOf<std::uint8_t> {
  static constexpr const char* name = "sort_u8";
  explicit SortBytes(std::size_t n) : SortOf(random_keys<std::uint8_t>(n)) {}
};

struct SortLongs : SortOf<std::uint64_t> {
  static constexpr const char* name = "sort_u64";
  explicit SortLongs(std::size_t n) : SortOf(random_keys<std::uint64_t>(n)) {}
};

/// Between -1 and 1, with all of a float's digits.
struct SortFloats : SortOf<float> {
  static constexpr const char* name = "sort_float";
  explicit SortFloats(std::size_t n)
      : SortOf(parallel_vector<float>(n, [](std::size_t i) {
          return static_cast<float>(static_cast<std::int64_t>(random_bits(1, i))) * 0x1p-63f;
        })) {}
};

struct SortSorted : SortOf<std::uint32_t> {
  static constexpr const char* name = "sort_sorted";
  explicit SortSorted(std::size_t n) : SortOf(rising_keys(n, 1)) {}
};

/// Each key is four random words ANDed, so that one bit in sixteen is set.
struct SortLowEntropy : SortOf<std::uint32_t> {
  static constexpr const char* name = "sort_low_entropy";
  explicit SortLowEntropy(std::size_t n)
      : SortOf(parallel_vector<std::uint32_t>(n, [](std::size_t i) {
          const std::uint64_t bits = random_bits(1, i) & random_bits(2, i);
          return bits & bits >> 32;
        })) {}
};

/// Falling order, given as a function that no library can see through.
struct SortByComparator : SortOf<std::uint32_t, std::greater<>> {
  static constexpr const char* name = "sort_comparator";
  explicit SortByComparator(std::size_t n) : SortOf(random_keys<std::uint32_t>(n)) {}
};

/// A stable sort of keys, each with its first position as its value.
struct SortByKey : Problem {
  static constexpr const char* name = "sort_by_key";

  explicit SortByKey(std::size_t n)
      : Problem(n, 16 * n),
        keys(random_keys<std::uint32_t>(n)),
        values(parallel_vector<std::uint32_t>(n, [](std::size_t i) { return i; })) {}

  [[nodiscard]] bool check(const std::vector<std::uint32_t>& keys_out,
                           const std::vector<std::uint32_t>& values_out) const {
    const auto pair_at = [&](std::size_t i) { return std::pair(keys_out[i], values_out[i]); };
    const auto wrong = [&](std::size_t i) {
      return keys_out[i] != static_cast<std::uint32_t>(random_bits(1, values_out[i])) ||
             values_out[i] >= size || (i > 0 && pair_at(i) <= pair_at(i - 1));
    };
    return parallel_sum(size, wrong) == 0;
  }

  std::vector<std::uint32_t> keys, values;
};

/// Two sorted halves.
struct Merge : Problem {
  static constexpr const char* name = "merge";

  explicit Merge(std::size_t n) : Problem(n, 8 * n), expected(rising_keys(n, 1)) {
    a.reserve(n / 2 + n / 100);
    b.reserve(n / 2 + n / 100);
    std::vector<std::uint32_t>* const sides[] = {&a, &b};
    for (std::size_t i = 0; i < n; ++i) sides[random_bits(2, i) % 2]->push_back(expected[i]);
  }

  std::vector<std::uint32_t> expected, a, b;
};

/// The thousand greatest keys, the greatest first.
struct TopK : Problem {
  static constexpr const char* name = "top_k";

  explicit TopK(std::size_t n)
      : Problem(n, 4 * n),
        keys(random_keys<std::uint32_t>(n)),
        expected(std::min<std::size_t>(n, 1000)) {
    std::partial_sort_copy(keys.begin(), keys.end(), expected.begin(), expected.end(),
                           std::greater<>{});
  }

  std::vector<std::uint32_t> keys, expected;
};

}  // namespace bench
