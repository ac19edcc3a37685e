// Computes pure operations on the host, as C++ would.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "dsl/ir.hpp"

namespace kiln::detail {

using Bits = std::array<std::uint64_t, 3>;

std::uint64_t convert_between(std::uint64_t bits, Kind from, Kind to);

/// `static_cast`, on the bits of a value.
inline std::uint64_t convert_bits(std::uint64_t bits, Kind from, Kind to) {
  return from == to ? bits : convert_between(bits, from, to);
}

/// The value of a pure `node` whose operands have the kind `type`. Signed overflow wraps and shift
/// counts are masked, as on a device. Integer division by zero throws.
std::uint64_t evaluate(const Node& node, Kind type, const Bits& operands);

/// The kind that `evaluate` expects for `node`.
inline Kind operand_type(const Code& code, const Node& node) {
  return node.op == Op::select ? node.kind : code[node.in[0]].kind;
}

}  // namespace kiln::detail
