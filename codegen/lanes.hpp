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
  std::string obstacle;  ///< Why it cannot be widened; empty if it can.
  /// By node: a value or variable that differs between lanes.
  std::vector<bool> varying;
  /// By node: a condition at which lanes part ways, or a loop that they leave at different times.
  std::vector<bool> divergent;
  /// By node: an index that grows by the same amount from each lane to the next.
  std::vector<bool> linear;
  /// By node: an index that mostly grows by one from lane to lane, though it may wrap or be
  /// clamped. Accesses test that as they run.
  std::vector<bool> adjacent;
};

/// Whether `node` is a function that takes about as long for one lane as for all.
bool is_slow_math(const Node& node);

Widening plan_widening(const Code& code, const Recording& recording);

/// Whether `loop` is a short one, with constant bounds and no region in it, between barriers.
bool is_inner_loop_of_group(const Code& code, Id loop);

/// The resources whose elements at the function's own index can be moved as whole packs, before and
/// after the lanes run, on a GPU.
struct Streams {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
};

/// `aligned` says, by resource, whether its first element is on a 16-byte boundary.
Streams find_streams(const Code& code, const Recording& recording,
                     const std::vector<bool>& aligned);

}  // namespace kiln::detail
