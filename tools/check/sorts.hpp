// The checks of sorts and merges.
#pragma once

#include "tools/check/support.hpp"

namespace kiln::check {

inline constexpr auto by_scale = [](auto a, auto b) { return a.scale >> 20 < b.scale >> 20; };

inline std::vector<Affine> sorted_by_scale(std::vector<Affine> all) {
  std::stable_sort(all.begin(), all.end(), by_scale);
  return all;
}

inline void sort_words(const Executor& e, std::size_t n) {
  auto host = words(n);
  Buffer<Word> x(e, host);
  kiln::sort(x);
  std::ranges::sort(host);
  require_start(x, host);
}

inline void sort_pairs(const Executor& e, std::size_t n) {
  const auto keys = drawn(n, [](Word bits, Word) { return static_cast<std::int16_t>(bits); });
  auto order = drawn(n, [](Word, Word i) { return i; });
  Buffer<std::int16_t> device_keys(e, keys);
  Buffer<Word> values(e, order);
  sort_by_key(device_keys, values);
  std::stable_sort(order.begin(), order.end(), [&](Word a, Word b) { return keys[a] < keys[b]; });
  require_start(values, order);
}

inline void sort_structs_by_member(const Executor& e, std::size_t n) {
  auto host = records(n);
  Buffer<Record> x(e, host);
  kiln::sort(x, {}, &Record::rank);
  std::stable_sort(host.begin(), host.end(), [](auto a, auto b) { return a.rank < b.rank; });
  require_start(x, host);
}

inline void sort_by_comparator(const Executor& e, std::size_t n) {
  const auto host = maps(n);
  Buffer<Affine> x(e, host);
  kiln::sort(x, by_scale);
  require_start(x, sorted_by_scale(host));
}

inline void merge_structs(const Executor& e, std::size_t n) {
  const auto a = sorted_by_scale(maps(n)), b = sorted_by_scale(maps(n / 3 + 2));
  std::vector<Affine> expected(a.size() + b.size());
  Buffer<Affine> out(e, expected.size());
  kiln::merge(Buffer<Affine>(e, a), Buffer<Affine>(e, b), out, by_scale);
  std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin(), by_scale);
  require_start(out, expected);
}

}  // namespace kiln::check
