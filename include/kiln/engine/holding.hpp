// What code that must run at once does about the calls that `fuse` holds back.
#pragma once

namespace kiln::detail {

/// While it lasts, this thread's calls are queued as they are made.
class NotHolding {
 public:
  NotHolding();
  NotHolding(const NotHolding&) = delete;
  NotHolding& operator=(const NotHolding&) = delete;
  ~NotHolding();

 private:
  bool was_holding_;
};

/// Queues the calls that any thread holds.
void queue_held_calls();

/// Whether `value_and_grad` is following this thread's calls, so that no other may make them for
/// it.
bool calls_are_watched();

}  // namespace kiln::detail
