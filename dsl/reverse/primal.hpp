// Copies a function's own work into its adjoint, as often as that needs it.
#pragma once

#include <map>

#include "dsl/formula.hpp"
#include "dsl/reverse/blocks.hpp"

namespace kiln::detail {

/// By variable: its present value in the adjoint, where that is known without a read.
using Variables = std::map<Id, Id>;

/// The copies store nothing. Each node of the function stands for its latest copy.
class Primal {
 public:
  /// What it takes to go through a region again.
  struct Entry {
    Variables values;  ///< Of all that it uses, as it began.
    Id passes = 0;     ///< Of a loop, in 8 bytes.
  };

  Primal(const Code& function, Code& adjoint);

  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] const Nesting& blocks() const { return blocks_; }
  Id copy_of(Id id);
  [[nodiscard]] const Entry& entry_of(const Nested& region) const { return entries_.at(region.id); }

  /// If the block is `to_reverse`, it notes the entry of each of its regions.
  void copy(const Nesting& block, Variables& known, Sequence& out, bool to_reverse = false);
  /// Gives what `region` assigns new variables, which start as `values`.
  void restart(const Nested& region, const Variables& values, Sequence& out);
  /// The counter of a loop's first pass, in 8 bytes.
  Formula first_of(const Nested& loop, Sequence& out);
  void set_counter(const Nested& loop, Formula counter);
  Id value_of(Id variable, Variables& known, Sequence& out);

 private:
  Id append_copy(Id id, Sequence& out);
  void copy_region(const Nested& region, Variables& known, Sequence& out, bool to_reverse);

  Code code_;
  Nesting blocks_;
  Code& adjoint_;
  Sequence copies_;
  std::map<Id, Entry> entries_;
};

inline Formula converted_to(Kind kind, Formula x) {
  return x.kind() == kind ? x : x.make({.op = Op::cast, .kind = kind, .in = {x.id}});
}

}  // namespace kiln::detail
