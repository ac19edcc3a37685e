// Combines atomic updates within a group, before they reach a buffer: see tally.cl.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/expression.hpp"
#include "codegen/lowering.hpp"
#include "codegen/symbols.hpp"

namespace kiln::detail {

/// One update for each buffer that a program only ever changes by one commuting atomic operation,
/// whose result it never uses. The order of such updates cannot be told, beyond a float's rounding.
std::vector<Node> find_tallies(const LoweredProgram& program);

/// The statement that stands for the atomic `node`.
std::string tally_update(const Node& node, const Text& index, const Text& value, Symbols& symbols);

struct PrintedTallies {
  std::string definitions;
  /// `KILN_TALLIES_BEGIN(elements)` and `KILN_TALLIES_END`, which every item of a group must pass.
  std::string macros;
};

/// The tallies share `bytes` of local memory.
PrintedTallies print_tallies(const std::vector<Node>& tallies, std::size_t bytes, Symbols& symbols);

}  // namespace kiln::detail
