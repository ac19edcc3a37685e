// Work that a thread has called for but not queued yet, as the executor and its storage see it.
#pragma once

#include <atomic>

namespace kiln::detail {

class ExecutorState;

/// The held calls of one thread on one executor. Objects of this class are never destroyed, so any
/// thread may run one that it has heard of, even if that has since come to hold other calls.
class HeldWork {
 public:
  HeldWork();
  HeldWork(const HeldWork&) = delete;
  HeldWork& operator=(const HeldWork&) = delete;

  /// Queues all the calls. An error is thrown if they are this thread's own or if it
  /// `needs_results`. The thread that made the calls is told of it in any case.
  virtual void run(bool needs_results) = 0;

  /// Runs the work of every thread on `executor`, or on all executors.
  static void run_all(const ExecutorState* executor = nullptr);

 protected:
  ~HeldWork() = default;

  std::atomic<const ExecutorState*> executor_state_ = nullptr;  ///< Null while it is unused.

 private:
  HeldWork* older_ = nullptr;
};

/// Whether this thread holds its calls back. What it allocates then gets no memory until that is
/// needed, which for a temporary may be never.
extern constinit thread_local bool holding_calls;

/// The work that this thread is queuing, if any. Its storage is free for that.
extern constinit thread_local HeldWork* running_work;

}  // namespace kiln::detail
