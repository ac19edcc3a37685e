// What the tests of views and composed algorithms share.
#pragma once

#include <cstdint>
#include <vector>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {

struct Reading {
  std::int16_t sensor;
  float level;

  friend bool operator==(const Reading&, const Reading&) = default;
};
KILN_STRUCT(Reading, sensor, level);

/// None, one, either side of a pack and of the tiles, and above a million.
inline std::vector<std::size_t> sizes() {
  if (simulated()) return {0, 1, 5, 259};
  return {0, 1, 2, 15, 17, 1023, 4097, 8191, 8192, 16385, 1'000'003};
}

/// A copy of `host` on the device that starts at an odd offset, between two guards.
template <class T>
class Guarded {
 public:
  explicit Guarded(const std::vector<T>& host, const Executor& e = default_executor())
      : whole_(e, std::vector<T>(host.size() + 2 * guard)) {
    kiln::copy(host, view());
  }

  View<T> view() { return whole_.slice(guard, whole_.size() - 2 * guard); }

  /// The elements, after a check that nothing was written beside them.
  std::vector<T> read() {
    const std::vector<T> all = whole_.to_vector();
    CHECK((std::vector(all.begin(), all.begin() + guard) == std::vector<T>(guard)));
    CHECK((std::vector(all.end() - guard, all.end()) == std::vector<T>(guard)));
    return {all.begin() + guard, all.end() - guard};
  }

 private:
  static constexpr std::size_t guard = 3;
  Buffer<T> whole_;
};

/// The elements of a host range.
template <class T, class R>
std::vector<T> listed(R&& range) {
  std::vector<T> elements;
  for (auto&& element : range) elements.push_back(element);
  return elements;
}

}  // namespace kiln::test

/// Compares without printing, since the ranges are long.
#define CHECK_SAME(a, ...) CHECK(((a) == (__VA_ARGS__)))
