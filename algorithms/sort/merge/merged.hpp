// Visits the elements of two sorted ranges in their merged order.
#pragma once

#include <kiln/algorithms/merge.hpp>

#include "ranges/hooks.hpp"

namespace kiln::detail {

/// An element of a merge.
struct Merged {
  IndexValue position;
  Value<bool> from_second;
  IndexValue source;  ///< Its index in its own input.
  Leaves key;
};

/// Calls `emit` for each element of the merge, at least once. It may use `from_second` and `source`
/// only if `tracks_sources`.
void for_each_merged(const SortedPair& pair, bool tracks_sources,
                     FunctionRef<void(const Merged&)> emit, CallSite site);

/// The element at `i` of `b` if `from_second`, else that of `a`. They are loaded in one type.
LeafList load_either(const AnyRange& a, const AnyRange& b, const Value<bool>& from_second,
                     const IndexValue& i);

}  // namespace kiln::detail
