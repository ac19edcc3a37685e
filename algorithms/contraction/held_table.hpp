// Inside `fuse`, holds back the table that a reduction over all pairs makes, and a reduction along
// an axis of that table. If nothing else can see the table by the time that they run, they are one
// kernel, and the table never gets any memory.
#pragma once

#include <exception>

#include <kiln/algorithms/axis.hpp>

namespace kiln::detail::contraction {

class AllPairs;

// If either returns false, the caller runs the work itself.
bool try_to_hold_table(const Executor& executor, const AllPairs& pairs, const AnyRange& out);
bool try_to_join_held_table(const Executor& executor, const Lines& lines, const Fold& fold);

/// Queues what this thread holds, at the end of its scope. Returns an error that it is owed.
std::exception_ptr close_held_table() noexcept;

}  // namespace kiln::detail::contraction
