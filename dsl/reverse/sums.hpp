// The gradients that an adjoint has summed so far, for each value and variable of its function.
#pragma once

#include <deque>
#include <map>

#include "dsl/reverse/blocks.hpp"

namespace kiln::detail {

/// A sum is a plain value within a block, and gets a variable only if an inner block needs it. So a
/// loop that only adds to a total assigns nothing to that total's gradient.
class GradientSums {
 public:
  GradientSums(const Code& function, const Nesting& blocks, Code& adjoint);

  /// Starts a block. That around it takes in `out` only once it is closed.
  void open(Sequence& out) { blocks_.push_back({&out}); }
  void close();

  /// Zero if nothing was added.
  Id get(Id id);
  /// The same, and starts the sum anew.
  Id take(Id id);
  void add(Id id, Id part);

 private:
  struct Sum {
    Id value = 0;
    Id in_variable = 0;  // What its variable was read as.
  };
  struct Open {
    Sequence* out;
    std::map<Id, Sum> sums = {};
    std::map<Id, Id> variables = {};  // Of the block's own nodes.
  };

  void note_depths(const Nesting& block, std::size_t depth);
  Id or_zero(Id id, Id value);
  Id variable_of(Id id);
  void write_back(Open& block, Id id, const Sum& sum);

  const Code& function_;
  Code& adjoint_;
  std::vector<std::size_t> depths_;
  std::deque<Open> blocks_;
};

}  // namespace kiln::detail
