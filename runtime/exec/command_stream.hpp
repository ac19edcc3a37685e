// An executor's in-order queue, with a count of its commands.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include <kiln/ocl/queue.hpp>

namespace kiln::detail {

/// The number of a command. A command draws it after it is queued, so whatever is queued after
/// `now()` was read comes after all commands up to that tick.
using Tick = std::uint64_t;

/// Raises `tick` to at least `value`.
inline void raise_to(std::atomic<Tick>& tick, Tick value) {
  Tick seen = tick.load();
  while (seen < value && !tick.compare_exchange_weak(seen, value)) {
  }
}

/// Waits for `event` and empties it. If the wait fails while the command may still run, the event
/// stays, so that the memory it guards is not reused.
void retire(ocl::Event& event);

class CommandStream {
 public:
  explicit CommandStream(ocl::Queue queue) : queue_(std::move(queue)) {}

  [[nodiscard]] const ocl::Queue& queue() const { return queue_; }
  [[nodiscard]] Tick now() const { return now_.load(); }

  /// Comes before each command. Drivers queue without limit, so this makes a host that is more
  /// than two windows ahead of the device wait.
  void throttle() {
    if (now() >= window_end_.load()) close_window();
  }
  /// Comes after each command.
  Tick advance() { return now_.fetch_add(1) + 1; }

  /// Records that all commands up to `tick` have ended.
  void reached(Tick tick) { raise_to(reached_, tick); }
  void finish();

  /// An event that follows all commands up to `tick`, and as few later ones as is known; empty if
  /// they have ended.
  ocl::Event event_after(Tick tick);

 private:
  static constexpr Tick window = 2048;
  static constexpr std::size_t max_marks = 16;

  struct Mark {
    Tick tick;
    ocl::Event event;
  };

  void close_window();

  ocl::Queue queue_;
  std::atomic<Tick> now_ = 0;
  std::atomic<Tick> reached_ = 0;

  std::mutex window_mutex_;
  std::atomic<Tick> window_end_ = window;
  ocl::Event last_window_;

  std::mutex marks_mutex_;
  std::deque<Mark> marks_;  ///< Oldest first.
};

}  // namespace kiln::detail
