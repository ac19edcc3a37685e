// Reads integers as sums of multiples of other values.
#pragma once

#include <boost/container/small_vector.hpp>

#include <cstdint>
#include <vector>

#include "dsl/optimise/facts.hpp"

namespace kiln::detail {

/// The constant plus each factor times the value of its node, modulo 2^64.
struct Linear {
  struct Multiple {
    Id node;
    std::uint64_t factor;

    friend auto operator<=>(const Multiple&, const Multiple&) = default;
  };

  boost::container::small_vector<Multiple, 3> multiples;  ///< By node, with no factor of zero.
  std::uint64_t constant = 0;

  /// Adds `scale` times `other`.
  void add(const Linear& other, std::uint64_t scale);
  [[nodiscard]] std::uint64_t factor_of(Id node) const;
};

/// By node. It looks through operations on eight bytes and those marked `never_wraps`. Any other
/// node, and the column of a walk that `facts` describe, is just itself.
std::vector<Linear> linear_forms(const Code& code, const Facts& facts = {});

/// The hook's own index, or zero if the code does not use it.
Id find_index(const Code& code);

}  // namespace kiln::detail
