// Code as a tree of blocks, whose loops are left only at the end of a pass.
#pragma once

#include <set>
#include <vector>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// A node, or a region with all that it holds.
struct Nested {
  Id id = 0;
  std::vector<Nested> body = {}, other = {};
  Id done = 0;  ///< Of a loop that can break: the variable of its body that says to.
  // Of the variables that are declared outside the region:
  std::set<Id> used = {}, assigned = {};
};

using Nesting = std::vector<Nested>;

/// Adds the nodes that take the place of each `break_loop`, but leaves `code.order` as it is.
Nesting nest(Code& code);

}  // namespace kiln::detail
