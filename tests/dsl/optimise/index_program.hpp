// Integer arithmetic of the kind that indices are made of, which a seed makes up.
#pragma once

#include <cstdint>
#include <vector>

#include <kiln/dsl/trace.hpp>

namespace kiln::test {

struct IndexProgram {
  /// Outside a trace it computes its result on the host. No step is undefined.
  Value<std::uint64_t> operator()(const detail::IndexValue& i) const;

  std::uint64_t seed;
  std::vector<std::int64_t> captured;  ///< At least one.
};

}  // namespace kiln::test
