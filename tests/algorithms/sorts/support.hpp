// What the tests of the sorts and merges share: forms, sizes, element types and expected results.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <set>
#include <vector>

#include <kiln/kiln.hpp>

#include "algorithms/sort/merge/merge.hpp"
#include "algorithms/sort/radix/radix.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace sorts {

using kiln::Buffer;
using kiln::Executor;
using kiln::UsageError;
using kiln::test::Form;
using kiln::test::random_vector;
using kiln::test::sized;
using Word = std::uint32_t;

/// `place` shows whether ties kept their order.
struct Entry {
  std::int32_t rank;
  Word place;
};
KILN_STRUCT(Entry, rank, place);

/// Too large to be ordered in local memory.
struct Record {
  std::int64_t id;
  std::int64_t x, y;
  float weight;
  Word place;
};
KILN_STRUCT(Record, id, x, y, weight, place);

inline constexpr auto by_rank = [](auto a, auto b) { return a.rank < b.rank; };

inline std::vector<Entry> random_entries(std::size_t n, std::uint64_t seed, int ranks) {
  const auto drawn = random_vector<int>(n, seed, -ranks / 2, ranks / 2);
  std::vector<Entry> entries(n);
  for (Word i = 0; i < n; ++i) entries[i] = {drawn[i], i + static_cast<Word>(seed << 24)};
  return entries;
}

inline std::vector<Word> places(std::size_t n) {
  std::vector<Word> all(n);
  std::iota(all.begin(), all.end(), 0U);
  return all;
}

template <class T, class Less = std::less<>>
std::vector<T> sorted(std::vector<T> elements, Less less = {}) {
  std::stable_sort(elements.data(), elements.data() + elements.size(), less);
  return elements;
}

/// The GPU skeletons in groups of 64, with look-back. A CPU driver or Oclgrind can run that, since
/// each of its threads takes a group to its end.
inline Executor& looking_back() {
  static Executor executor = [] {
    auto traits = kiln::test::traits_for(Form::gpu_group_64);
    traits.group_progress |=
        !kiln::detail::traits_of(kiln::default_executor()).gpu || kiln::test::simulated();
    return kiln::detail::make_executor(kiln::default_executor().device(), traits);
  }();
  return executor;
}

/// The device's GPU skeletons, with no group waiting for another.
inline Executor& never_waiting() {
  static Executor executor = [] {
    auto traits = kiln::test::traits_for(Form::gpu);
    traits.group_progress = false;
    return kiln::detail::make_executor(kiln::default_executor().device(), traits);
  }();
  return executor;
}

/// Calls `body(Executor&)` in the device's own form and, except on a real GPU, in one of the other
/// kind.
template <class Body>
void on_cpu_and_gpu(const Body& body) {
  kiln::test::for_each_form({Form::native}, body);
  if (kiln::test::simulated()) {
    kiln::test::for_each_form({Form::cpu_scalar}, body);
  } else if (kiln::detail::traits_of(kiln::default_executor()).gpu) {
    kiln::test::report_skip("a GPU would set aside the CPU form's stack for each of its items");
  } else {
    INFO("form: look-back");
    body(looking_back());
  }
}

/// The same, and with each of the two ways in which a GPU's merge finds its splits.
template <class Body>
void with_every_split(const Body& body) {
  on_cpu_and_gpu(body);
  if (kiln::test::simulated()) return;
  const bool fused = kiln::detail::traits_of(kiln::default_executor()).device_fence;
  INFO("form: the other way to split");
  body(fused ? looking_back() : never_waiting());
}

/// Calls `body(Executor&)` in every form that a sort has.
template <class Body>
void in_every_form(const Body& body) {
  on_cpu_and_gpu(body);
  kiln::test::for_each_form({Form::gpu_group_1}, body);
  // Oclgrind's own form has no look-back.
  INFO("form: the other kind of pass");
  body(kiln::test::simulated() ? looking_back() : never_waiting());
}

/// A size of many tiles, at which a CPU partitions keys into buckets.
inline std::size_t many() { return sized(150'001, 4000); }

/// 0, 1, either side of each tile of the executor's sorts, and above a million.
inline std::vector<std::size_t> sizes_for(const Executor& executor, std::size_t key_bytes,
                                          std::size_t value_bytes = 0) {
  const auto& device = kiln::detail::traits_of(executor);
  const kiln::detail::PairBytes pair = {key_bytes, value_bytes};
  const auto tuning = kiln::detail::tuning_for(device).sorts;
  const std::size_t merged = kiln::detail::merge_tile(device, tuning, pair).size();
  const std::size_t ranked = device.gpu ? kiln::detail::radix_tile(device, tuning, pair).size() : 1;
  if (kiln::test::simulated()) return {0, 1, 30, device.gpu ? std::max(merged, ranked) + 41 : 700};
  std::set<std::size_t> all = {0, 1, 2, 24, 25, 1000, many()};
  if (device.max_group_size > 1) all.insert(1'100'001);
  const std::size_t least = kiln::detail::least_radix_keys(device, pair);
  for (const std::size_t edge :
       {merged, 2 * merged, 3 * merged, least, (least / ranked + 1) * ranked, std::size_t{65536}}) {
    all.insert({edge - 1, edge, edge + 1});
  }
  return {all.begin(), all.end()};
}

/// The first index at which the bytes of the two differ, or -1. Catch2 would print both whole.
template <class T>
std::ptrdiff_t first_difference(const std::vector<T>& actual, const std::vector<T>& expected) {
  const std::size_t common = std::min(actual.size(), expected.size());
  for (std::size_t i = 0; i < common; ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): zeros and NaNs must keep their bits.
    if (std::memcmp(actual.data() + i, expected.data() + i, sizeof(T)) != 0) return i;
  }
  return actual.size() == expected.size() ? -1 : static_cast<std::ptrdiff_t>(common);
}

#define CHECK_BYTES(device_range, ...) \
  CHECK(sorts::first_difference((device_range).to_vector(), __VA_ARGS__) == -1)

}  // namespace sorts
