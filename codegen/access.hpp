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
  Kind kind;
  std::string_view path;  ///< From an element to the scalar.
  Text index;
  /// If not empty, `index` is that of the first lane, and each further one is this far on.
  std::string step = {};
  std::string_view space = "global";
  /// Whether the lanes are worth testing, at run time, for being neighbours.
  bool adjacent = false;

  /// Whether the lanes are sure to be one vector in memory.
  [[nodiscard]] bool is_vector() const { return step == "1" && path.empty(); }
  /// Whether a test must decide that.
  [[nodiscard]] bool may_be_vector() const { return adjacent && step.empty() && path.empty(); }

  /// The scalar of one lane, as an lvalue.
  [[nodiscard]] std::string at(std::size_t lane) const;
};

/// The lanes of `leaf` in a private array that holds each leaf's lanes together.
Elements plane_of(std::string_view array, const Leaf& leaf, std::size_t lanes);

/// Loads `lanes` values. The index is named, here and below, and so is a mask.
Text load_text(const Elements& from, std::size_t lanes);

/// The statements that load into the variable `into`, which has the type of the lanes in memory.
/// Lanes that `mask` leaves out touch nothing. Without a mask, `from` must be `may_be_vector`.
std::vector<std::string> load_lines(const Elements& from, const Text& into, const Text* mask);

/// The statements that store `value`, which is named unless `to` is a vector and there is no mask.
std::vector<std::string> store_lines(const Elements& to, const Text& value, std::size_t lanes,
                                     const Text* mask);

/// The call that performs the atomic `node` on the address `target`, in "global" or "local" memory.
std::string atomic_text(const Node& node, std::string_view space, const std::string& target,
                        const Text& value, const Text& expected);

/// The macro call that defines what `atomic_text` calls, if it is not built in.
std::string atomic_definition(const Node& node, std::string_view space);

}  // namespace kiln::detail
