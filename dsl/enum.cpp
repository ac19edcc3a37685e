// A switch on a traced enum.
#include <kiln/dsl/value.hpp>

#include <algorithm>
#include <bit>

#include "dsl/ir.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail {

std::uint64_t branch_on_enum(const Term& x, std::span<const std::uint64_t> listed,
                             bool fixed_type) {
  if (x.node == 0) return x.bits;
  std::uint64_t other = 0;
  while (std::ranges::count(listed, other) != 0) ++other;
  // Without a fixed type, an enum has only the values of the fewest bits that hold its enumerators.
  const std::uint64_t last = x.kind == Kind::boolean ? 1
                             : fixed_type
                                 ? all_bits_of(x.kind)
                                 : UINT64_MAX >> std::countl_zero(std::ranges::max(listed) | 1);
  const bool has_other = other <= last;
  const Kind kind = std::max(x.kind, Kind::i32);
  const Term value = convert(x, kind);
  for (const std::uint64_t bits : listed.first(listed.size() - (has_other ? 0 : 1))) {
    if (decide(operate(Op::equal, kind, {value, literal_of(x.kind, bits)}))) return bits;
  }
  return has_other ? other : listed.back();
}

}  // namespace kiln::detail
