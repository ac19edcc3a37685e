// The list of live executors, and their clean end when the process exits.
#pragma once

#include <memory>
#include <vector>

namespace kiln::detail {

class ExecutorState;

/// Takes over `state` and lists it until its last owner is gone.
std::shared_ptr<ExecutorState> enlist(std::unique_ptr<ExecutorState> state);

std::vector<std::shared_ptr<ExecutorState>> live_executors();

/// Whether this process is a forked child of the one that made `state`, and so lacks its threads.
bool inherited(ExecutorState& state);

/// Whether the process is exiting. The driver's own statics may be gone then, so destructors leave
/// its objects to the operating system.
bool exiting();

}  // namespace kiln::detail
