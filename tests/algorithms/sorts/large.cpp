// Sorts, merges and selection of more elements than 32 bits can count.
#include "support.hpp"

namespace sorts {
namespace {

using kiln::views::iota;

constexpr std::int64_t beyond_32_bits = (std::int64_t{1} << 32) + 100'003;

constexpr auto mixed = [](auto i) {
  const auto x = kiln::cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15U;
  return (x ^ x >> 29) * 0xbf58476d1ce4e5b9U >> 32;
};

template <class T>
Buffer<T> scattered(const Executor& e) {
  return Buffer<T>(e, iota(std::int64_t{0}, beyond_32_bits) | kiln::views::transform(mixed));
}

// Depends on which keys there are, and not on their order.
template <class T>
std::uint64_t fingerprint(const Buffer<T>& keys) {
  return kiln::sum(keys | kiln::views::transform(mixed));
}

template <class T>
std::size_t descents(const Buffer<T>& keys) {
  return kiln::sum(keys.slice(1, keys.size() - 1) < keys.slice(0, keys.size() - 1));
}

template <class T, class Less = std::less<>>
void check_huge_sort(const Executor& e, Less less = {}) {
  Buffer<T> keys = scattered<T>(e);
  const std::uint64_t before = fingerprint(keys);
  kiln::sort(keys, less);
  CHECK(descents(keys) == 0);
  CHECK(fingerprint(keys) == before);
}

#define NEED_LARGE_GPU()                                                      \
  if (const auto& device = kiln::detail::traits_of(kiln::default_executor()); \
      !device.gpu || device.max_allocation_bytes < (std::size_t{40} << 30))   \
  SKIP("more than 2^32 keys need a GPU with 40 GiB, not " << device.name)

TEST_CASE("sorts take more than 2^32 keys", "[.large]") {
  NEED_LARGE_GPU();
  const Executor& e = kiln::default_executor();
  check_huge_sort<std::uint8_t>(e);
  check_huge_sort<std::uint16_t>(e, [](auto a, auto b) { return a < b; });
  check_huge_sort<std::uint16_t>(never_waiting());
  never_waiting().trim();
  e.trim();
  check_huge_sort<Word>(e);
  e.trim();
}

TEST_CASE("sort_by_key, merge and selection take more than 2^32 keys", "[.large]") {
  NEED_LARGE_GPU();
  const Executor& e = kiln::default_executor();
  auto keys = scattered<std::uint16_t>(e);
  const std::uint64_t before = fingerprint(keys);
  CHECK(kiln::top_k(keys, 3).to_vector() == std::vector<std::uint16_t>(3, 0xffff));

  const std::size_t half = keys.size() / 2;
  {
    Buffer<std::uint8_t> values(keys % 251);
    kiln::sort_by_key(keys, values);
    CHECK(descents(keys) == 0);
    CHECK(kiln::sum(values != keys % 251) == 0);
  }
  e.trim();
  const std::uint16_t median = keys.get(half);
  kiln::shuffle(keys, 1);
  CHECK(descents(keys) > half * 99 / 100);
  kiln::nth_element(keys, half);
  CHECK(keys.get(half) == median);

  kiln::shuffle(keys, 2);
  kiln::sort(keys.slice(0, 1000));
  kiln::sort(keys.slice(1000, keys.size() - 1000));
  kiln::inplace_merge(keys, 1000);
  CHECK(descents(keys) == 0);
  CHECK(fingerprint(keys) == before);
  e.trim();
}

}  // namespace
}  // namespace sorts
