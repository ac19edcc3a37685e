// The OpenCL C spelling of pure operations, on scalars and on vectors of lanes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// An expression, with what is needed to put it inside another.
struct Text {
  /// Tighter binding is greater.
  enum Level { conditional, logical, bitwise, comparison, shift, sum, product, prefix, atom };

  std::string source;
  Kind kind = Kind::boolean;
  std::size_t lanes = 1;
  Level level = atom;

  /// In parentheses unless it binds at least as tightly as `needed`.
  [[nodiscard]] std::string at(Level needed) const {
    return level >= needed ? source : "(" + source + ")";
  }
};

Text constant_text(Kind kind, std::uint64_t bits);

/// `x` in each of `lanes` lanes, unless it has them already.
Text widened(const Text& x, std::size_t lanes);

/// The indices from `first` on, one in each of `lanes` lanes.
Text counting_text(const Text& first, std::size_t lanes);

/// One lane of a named `x` as a scalar.
Text lane_of(const Text& x, std::size_t lane);

/// A value as it comes from memory, and as it goes there. Only a bool differs.
Text from_memory(std::string source, Kind kind, std::size_t lanes);
std::string to_memory(const Text& x);

/// Whether the mask `x` holds any lane, through masks.cl.
std::string any_text(const Text& x);

Text select_text(const Text& condition, const Text& yes, const Text& no);

/// The call of `node`'s function in vector_math.cl.
Text own_math_text(const Node& node, const Text& x);

/// The call of `node`'s function in vector_repairs.cl, in as many lanes as its first operand has.
Text repaired_math_text(const Node& node, std::span<const Text> operands);

/// The call of clang's built-in for `node`, if it rounds the scalar `x` to a whole number.
std::optional<Text> clang_rounding_text(const Node& node, const Text& x);

/// An integer division or remainder of named lanes by a named scalar, through vector_division.cl.
Text shared_division_text(const Node& node, const Text& dividend, const Text& divisor);

/// The pure `node` on `operands`. It has as many lanes as the widest of them.
Text operation_text(const Node& node, std::span<const Text> operands);

}  // namespace kiln::detail
