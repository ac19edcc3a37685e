// Recognises the operators that fold each scalar by itself: sums, extremes and bitwise folds.
#pragma once

#include <cstdint>
#include <vector>

#include <kiln/dsl/trace.hpp>

namespace kiln::detail {

/// `least_number` and `greatest_number` pass over NaNs, as `fmin` and `fmax` do.
enum class ScalarFold : std::uint8_t {
  sum,
  least,
  greatest,
  least_number,
  greatest_number,
  bit_and,
  bit_or,
  bit_xor
};

constexpr bool takes_least(ScalarFold fold) {
  return fold == ScalarFold::least || fold == ScalarFold::least_number;
}
constexpr bool skips_nans(ScalarFold fold) {
  return fold == ScalarFold::least_number || fold == ScalarFold::greatest_number;
}

/// What the first hook does to each scalar of its operands. Empty if it does anything else to one.
std::vector<ScalarFold> scalar_folds_of(const Trace& combine);

}  // namespace kiln::detail
