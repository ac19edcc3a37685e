// join.
#include "tests/algorithms/tables/support.hpp"

namespace tables {

TEST_CASE("join lists every pair of equal keys, in order", "[races]") {
  struct Case {
    std::size_t left, right, distinct;
  };
  const std::size_t n = sized(20'011, 300);
  for (const auto [left, right, distinct] :
       {Case{0, 0, 1}, Case{5, 0, 1}, Case{1, 1, 1}, Case{40, 30, 1}, Case{n, n / 3, n / 3},
        Case{n / 2, n, n / 4}}) {
    CAPTURE(left, right, distinct);
    const auto a = random_keys(left, distinct * 3 / 2, 1), b = random_keys(right, distinct, 2);
    const bool swapped = left < right;
    std::multimap<std::uint64_t, std::int64_t> shorter;
    for (const std::uint64_t key : swapped ? a : b) shorter.emplace(key, shorter.size());
    std::vector<std::int64_t> outer, inner;
    std::int64_t row = 0;
    for (const std::uint64_t key : swapped ? b : a) {
      for (auto [at, end] = shorter.equal_range(key); at != end; ++at) {
        outer.push_back(row);
        inner.push_back(at->second);
      }
      ++row;
    }
    const auto [in_a, in_b] = kiln::join(Buffer(a), Buffer(b));
    CHECK_HOLDS(in_a, swapped ? inner : outer);
    CHECK_HOLDS(in_b, swapped ? outer : inner);
  }
}

TEST_CASE("A join of filtered views gives the positions before the filters") {
  const Buffer<std::uint64_t> a{4, 7, 4, 9, 8};
  const Buffer<std::uint8_t> b{8, 4, 7, 4};
  const auto [left, right] = kiln::join(a | views::filter([](auto k) { return k != 8U; }),
                                        b | views::filter([](auto k) { return k != 7; }));
  CHECK(left.to_vector() == std::vector<std::int64_t>{0, 0, 2, 2});
  CHECK(right.to_vector() == std::vector<std::int64_t>{1, 3, 1, 3});
}

TEST_CASE("A join whose result cannot fit says how large it is") {
  const Buffer<std::uint64_t> same(1'000'000, 3);
  CHECK_ERROR(kiln::join(same, same), kiln::OutOfMemoryError, says("1000000000000 pairs"));
  CHECK(same.get(999'999) == 3);
}

}  // namespace tables
