// What the cases of distributed ranges share. They avoid REQUIRE, which would leave the other ranks
// waiting.
#pragma once

#include <cstdint>
#include <vector>

#include <kiln/distributed.hpp>

#include "tests/support/random.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using Sizes = std::vector<std::size_t>;

/// The teams that this process belongs to, from devices.cpp or ranks.cpp.
const std::vector<Team>& teams();

/// A cut of `n` elements at random places, with parts that are often empty.
inline Sizes ragged(const Team& team, std::size_t n, std::uint64_t seed) {
  Sizes sizes(team.size());
  for (const std::size_t member : random_vector<std::size_t>(4, seed, 0, team.size() - 1)) {
    const std::size_t taken = random_vector<std::size_t>(1, ++seed, 0, n)[0];
    sizes[member] += taken;
    n -= taken;
  }
  sizes[seed % team.size()] += n;
  return sizes;
}

template <class T>
Distributed<T> cut(const Team& team, const Sizes& sizes, const std::vector<T>& host) {
  auto x = Distributed<T>::with_sizes(team, sizes);
  kiln::copy(host, x);
  return x;
}

/// Calls `body(team, sizes)` for every team, with even and ragged cuts of `n` elements.
template <class Body>
void for_each_cut(std::size_t n, const Body& body) {
  for (const Team& team : teams()) {
    for (const Sizes& sizes :
         {Distributed<Word>(team, n).part_sizes(), ragged(team, n, n), ragged(team, n, n + 1)}) {
      CAPTURE(team.rank(), sizes);
      body(team, sizes);
    }
  }
}

}  // namespace kiln::test
