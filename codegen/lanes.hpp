// Analyses for running a function on several neighbouring elements at once.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "dsl/ir.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

/// How a function maps to vector types, on a CPU.
struct Widening {
  /// By node: a value or variable that differs between lanes.
  std::vector<bool> varying;
  /// By node: a condition at which lanes part ways, or a loop that they leave at different times.
  std::vector<bool> divergent;
  /// By node: an index that grows by the same amount from each lane to the next.
  std::vector<bool> linear;
  /// By node: an index that mostly grows by one from lane to lane, though it may wrap or be
  /// clamped. Accesses test that as they run.
  std::vector<bool> adjacent;
  /// By node: a loop that runs once for each start that its lanes have, so that they share its
  /// counter and its loads.
  std::vector<bool> grouped;
};

/// Why a function cannot be widened, or is faster without.
struct Obstacle {
  [[nodiscard]] bool empty() const { return reason.empty(); }

  std::string reason;          ///< Empty if there is none.
  bool follows_links = false;  ///< Whether it is that each element does, as down a tree.
};

Obstacle find_obstacle(const Code& code, const Recording& recording);

/// For a function without an obstacle.
Widening plan_widening(const Code& code, const Recording& recording);

/// The same with no loop grouped, so that all that could vary does.
Widening plan_ungrouped(const Code& code, const Recording& recording);

/// Whether `loop` is a short one, with constant bounds and no region in it, between barriers.
bool is_inner_loop_of_group(const Code& code, Id loop);

}  // namespace kiln::detail
