// The code that held calls share if they differ only in their numbers and buffers.
#pragma once

#include <vector>

#include "algorithms/fusion/statement.hpp"

namespace kiln::detail::fusion {

/// The positions of hooks, by `Work`. A flat map has only the first.
enum HookNumber : std::size_t {
  first_hook = 0,
  map_store_hook = 1,
  edge_hook = 2,
  combine_hook_number = 1,
  finish_hook = 2,
};

struct Pattern {
  Pattern(const Recording& recording, Work kind);

  [[nodiscard]] bool matches(const Recording& call, Work kind) const;

  /// What a call of this pattern does with each of its buffers, which are not numbered yet.
  /// False if an output overlaps an input other than element for element.
  bool find_touches(const Recording& call, const Offer& offer, SmallVector<Touch, 5>& all) const;

  /// The accesses of a hook, and the sums and products that lead to their indices.
  struct Indexing {
    Sequence arithmetic;
    Sequence accesses;
  };
  struct Stores {
    bool conditional = false;
    bool whole = false;
  };

  Work work;
  Digest code;
  Trace trace;  ///< With no buffers, but while a statement runs alone.
  std::vector<Code> hooks;
  std::vector<Indexing> indexing;  ///< By hook.
  std::vector<Stores> stores;      ///< By resource.
  Weight weight;
  bool can_join = true;
};

/// Whether a trace may be of a pattern that `can_join`. It is quick to tell.
bool may_join(const Recording& recording);

}  // namespace kiln::detail::fusion
