// Runs a planned call on an executor.
#pragma once

#include "engine/call.hpp"

namespace kiln::detail {

/// Resolves overlap, finds or builds the programs, allocates the scratch and queues the steps,
/// which it then removes. The call keeps its scratch, so the host may read that, add further steps
/// and submit it again.
void submit(const Executor& executor, Call& call);
inline void submit(const Executor& executor, Call&& call) { submit(executor, call); }

}  // namespace kiln::detail
