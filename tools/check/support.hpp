// What the checks share: element types, inputs and comparisons.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include <kiln/kiln.hpp>

#include "tools/check/checks.hpp"

namespace kiln::check {

using Word = std::uint32_t;

/// x -> scale * x + shift. Composition does not commute.
struct Affine {
  Word scale, shift;
  friend bool operator==(const Affine&, const Affine&) = default;
};
KILN_STRUCT(Affine, scale, shift);

inline constexpr auto compose = [](auto f, auto g) {
  return make<Affine>(f.scale * g.scale, f.shift * g.scale + g.shift);
};

/// Large, and with padding.
struct Record {
  std::uint8_t kind;
  std::int64_t id;
  std::int16_t rank;
  Word place;
  friend bool operator==(const Record&, const Record&) = default;
};
KILN_STRUCT(Record, kind, id, rank, place);

/// `element(bits, i)` for each `i` below `n`, where `bits` are random and the same on every run.
template <class F>
auto drawn(std::size_t n, const F& element) {
  std::mt19937 random(static_cast<Word>(n));
  std::vector<decltype(element(Word{}, Word{}))> all(n);
  for (Word i = 0; i < n; ++i) all[i] = element(static_cast<Word>(random()), i);
  return all;
}

inline std::vector<Word> words(std::size_t n) {
  return drawn(n, [](Word bits, Word) { return bits; });
}

/// Small whole numbers, whose sums are exact in any order.
inline std::vector<float> floats(std::size_t n) {
  return drawn(n, [](Word bits, Word) { return static_cast<float>(bits % 9) - 4; });
}

inline std::vector<Affine> maps(std::size_t n) {
  return drawn(n, [](Word bits, Word i) { return Affine{bits | 1, bits / 3 + i}; });
}

inline std::vector<Record> records(std::size_t n) {
  return drawn(n, [](Word bits, Word i) {
    return Record{static_cast<std::uint8_t>(bits), std::int64_t{bits} * -77777,
                  static_cast<std::int16_t>(bits >> 20), i};
  });
}

inline void require(bool holds, const char* what) {
  if (!holds) throw WrongAnswer(fmt::format("{} is wrong", what));
}

/// Compares the start of a buffer with what it should hold.
template <class T, class Same = std::equal_to<>>
void require_start(const Buffer<T>& buffer, const std::vector<T>& expected, Same same = {}) {
  const std::vector<T> got = buffer.to_vector();
  const auto at = std::mismatch(expected.begin(), expected.end(), got.begin(), got.end(), same);
  if (at.first == expected.end()) return;
  throw WrongAnswer(fmt::format("element {} is wrong", at.first - expected.begin()));
}

inline bool is_near(float a, float b) { return std::abs(a - b) <= 1e-4F * std::abs(a) + 1e-6F; }

/// A matrix of about `n` elements, with odd sides.
struct Sides {
  explicit Sides(std::size_t n)
      : rows(static_cast<std::size_t>(std::sqrt(static_cast<double>(n) / 2)) | 1),
        columns(n / rows | 1) {}

  [[nodiscard]] std::size_t size() const { return rows * columns; }

  std::size_t rows, columns;
};

}  // namespace kiln::check
