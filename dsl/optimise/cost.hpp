// Estimates of what a function costs, to build and to run.
#pragma once

#include <cstddef>

#include "dsl/optimise/facts.hpp"

namespace kiln::detail {

struct Cost {
  std::size_t size = 0;  ///< The `size_of` all its nodes.
  double time = 0;       ///< Of one call, in simple operations.
  bool has_loops = false;

  Cost& operator+=(const Cost& other);
};

/// `facts` give the lengths of loops.
Cost cost_of(const Code& code, const Facts& facts);

/// Whether `node` is a function that takes about as long for one lane as for all.
bool is_slow_math(const Node& node);

}  // namespace kiln::detail
