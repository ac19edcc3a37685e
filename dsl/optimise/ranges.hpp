// Range analysis: bounds on each integer of a function, wherever it is computed.
#pragma once

#include <vector>

#include "dsl/optimise/facts.hpp"
#include "dsl/optimise/interval.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

class Ranges {
 public:
  Ranges(const Code& code, const Facts& facts);

  /// Of a node that the code had when this was made.
  [[nodiscard]] Interval operator[](Id id) const { return bounds_[id].actual(); }
  [[nodiscard]] std::array<Bounds, 3> operands_of(const Node& node) const {
    return {bounds_[node.in[0]], bounds_[node.in[1]], bounds_[node.in[2]]};
  }

 private:
  std::vector<Bounds> bounds_;
};

/// Whether `node` is the column of a walking hook: its index less the start of its row.
bool is_column(const Code& code, const Node& node, const Facts& facts);

/// Bounds on a node of a tape, with the slots' present values. They are the kind's limits unless it
/// is computed, in a few steps, from slots and loop counters alone.
Interval host_range(const Recording& recording, Id id);

}  // namespace kiln::detail
