// Spells accesses to memory and to arrays of lanes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/expression.hpp"

namespace kiln::detail {

/// One scalar in each of some elements of an array.
struct Elements {
  std::string array;
  const Leaf& leaf;
  Text index;
  /// With several lanes: whether `index` is that of the first, and the others follow.
  bool consecutive = false;
  std::string_view space = "global";  ///< Matters only to consecutive lanes.

  /// The scalar of one lane, as an lvalue.
  [[nodiscard]] std::string at(std::size_t lane) const;
};

/// Loads `lanes` values. Lanes that `mask` leaves out touch nothing. The index and mask are named.
Text load_text(const Elements& from, std::size_t lanes, const Text* mask);

/// The statements that store a named `value`.
std::vector<std::string> store_lines(const Elements& to, const Text& value, std::size_t lanes,
                                     const Text* mask);

/// The call that performs the atomic `node` on the address `target`, in "global" or "local" memory.
std::string atomic_text(const Node& node, std::string_view space, const std::string& target,
                        const Text& value, const Text& expected);

/// The macro call that defines what `atomic_text` calls, if it is not built in.
std::string atomic_definition(const Node& node, std::string_view space);

}  // namespace kiln::detail
