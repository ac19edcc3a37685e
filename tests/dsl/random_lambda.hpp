// A lambda that a seed makes up: statements on variables of many types, free of undefined results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln::test {

struct RandomLambda {
  static constexpr std::size_t table_size = 16;

  /// On the host, every expression is plain C++.
  std::uint64_t operator()(std::uint64_t x, const std::vector<int>& table) const;
  Value<std::uint64_t> operator()(const Value<std::uint64_t>& x, const Buffer<int>& table) const;

  std::uint64_t seed;
  bool scalar_only;  ///< Whether it may hold what keeps a kernel from being widened.
};

}  // namespace kiln::test
