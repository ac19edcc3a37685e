// Keeps Boost.Multiprecision, which is slow to compile, to one file.
#include "dsl/wide.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace kiln::detail {

WideQuotient divide_wide(std::uint64_t high, std::uint64_t low, std::uint64_t divisor) {
  using Wide = boost::multiprecision::uint128_t;
  const Wide dividend = Wide(high) << 64 | low;
  return {static_cast<std::uint64_t>(dividend / divisor),
          static_cast<std::uint64_t>(dividend % divisor)};
}

}  // namespace kiln::detail
