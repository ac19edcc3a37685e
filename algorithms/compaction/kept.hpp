// Compacts elements that a traced function loads and tests at once.
#pragma once

#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

/// Fills the leaves of the candidate at an index, and returns whether it is kept.
using CandidateLoader = FunctionRef<Term(const IndexValue&, std::span<Term>)>;

/// Stores the kept ones of `count` candidates in `out`, whose type they have, and returns how many.
std::size_t store_kept(std::size_t count, CandidateLoader load, const AnyRange& out, CallSite site);

}  // namespace kiln::detail
