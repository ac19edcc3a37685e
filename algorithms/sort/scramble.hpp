// A cheap hash of a traced word, for shuffles and samples.
#pragma once

#include <cstdint>

#include <kiln/dsl/function.hpp>

namespace kiln::detail {

/// Each bit of the result depends on all of `x`.
inline Value<std::uint32_t> scrambled(Value<std::uint32_t> x) {
  for (const std::uint32_t odd : {0x9e3779b1U, 0xd2511f53U}) {
    x = x * constant(odd);
    x = x ^ (x >> constant(15));
  }
  return x;
}

}  // namespace kiln::detail
