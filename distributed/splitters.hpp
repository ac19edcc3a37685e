// Finds where sorted parts must be cut, so that each member gets exactly its share.
#pragma once

#include <cstddef>

#include <kiln/distributed/sort.hpp>

#include "distributed/moves.hpp"

namespace kiln::detail {

/// For each member in this process, and each member `m` and the end: how many of its elements have
/// a place in the sorted whole before `partition.offset(m)`. Collective.
///
/// Ties go by member and then by index. With a comparator that is no strict order the cuts may
/// cross, but those for one `m` still add up to that offset.
Cuts find_cuts(const Partition& partition, const SortSteps& steps, CallSite site);

}  // namespace kiln::detail
