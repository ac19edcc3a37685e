// The calls that one thread holds back on one executor.
#pragma once

#include <exception>
#include <optional>
#include <unordered_map>

#include "algorithms/fusion/flush.hpp"
#include "algorithms/fusion/pattern.hpp"
#include "algorithms/fusion/thread_work.hpp"

namespace kiln::detail::fusion {

/// A thread borrows one for the length of a scope. What it has learnt of code stays with it.
class Window final : public ThreadWork {
 public:
  void open(const Executor& executor);
  /// Queues all its calls and lets go of the executor. Returns an error that its thread is owed.
  std::exception_ptr close() noexcept;

  [[nodiscard]] bool serves(const Executor& executor) const { return *executor_ == executor; }

  /// False if the caller must submit the call itself.
  bool hold(const Trace& trace, const Offer& offer);

  Window* next = nullptr;  ///< Among those of its thread, or the spare ones.

 private:
  const Pattern& pattern_for(const Recording& recording, Work work);
  bool hold_buffers(Statement& s, const Recording& recording, const Offer& offer);
  void make_room();
  /// Queues all calls or, if not `all`, those to which no later one is likely to be joined.
  void flush(bool all);
  void flush_all() override { flush(true); }

  std::optional<Executor> executor_;
  HeldCalls calls_;
  std::size_t large_calls_ = 0;  // Since the last flush, as are the new bytes.
  std::size_t new_bytes_ = 0;

  std::unordered_multimap<std::size_t, Pattern> patterns_;  // By the length of their tapes.
  Launcher launcher_;
};

}  // namespace kiln::detail::fusion
