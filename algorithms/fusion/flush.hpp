// Plans held calls and queues them, so that an error leaves what it would have outside `fuse`.
#pragma once

#include "algorithms/fusion/launcher.hpp"

namespace kiln::detail::fusion {

enum class Flushing {
  all,
  most,  ///< All but the last few groups, which later calls may yet join.
  ripe,  ///< The same, as far as that stores nothing which may yet turn out to be a temporary.
};

struct HeldCalls {
  std::vector<Statement> statements;
  std::vector<StorageHandle> buffers;
  Plan plan;  ///< The last one, whose memory serves again.
};

/// Removes the statements that it queues, and lets go of the buffers that no other uses. After an
/// exception, nothing is left: the calls before the one that failed are queued, and the rest are
/// lost.
void flush_calls(const Executor& executor, Launcher& launcher, HeldCalls& calls, Flushing flushing);

}  // namespace kiln::detail::fusion
