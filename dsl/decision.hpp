// The choices that make up one path through a body.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// A native branch on the current path, or a native loop: its body, and then what follows its end.
struct Decision {
  enum class Of : std::uint8_t { branch, loop, endless_loop };

  Id condition;  ///< Of a loop, its opener.
  bool taken = true;
  Of of = Of::branch;
  bool has_exits = false;
  bool doubts = false;  ///< Whether later comparisons must not reuse an earlier one's outcome.
  Id else_start = 0;
};

/// The outcomes of a body's native branches in order, and for each native loop whether the path
/// goes through its body to an exit.
using Path = std::vector<bool>;

/// A path that a probe prescribes.
struct Script {
  explicit operator bool() const { return path != nullptr; }
  bool next(bool past_the_end) { return taken < path->size() ? (*path)[taken++] : past_the_end; }

  const Path* path = nullptr;
  std::size_t taken = 0;
};

}  // namespace kiln::detail
