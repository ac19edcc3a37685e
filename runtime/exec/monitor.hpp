// Times an executor's work while a timeline or a profile is watching.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <kiln/core/function_ref.hpp>
#include <kiln/exec/profile.hpp>
#include <kiln/ocl/queue.hpp>

#include "runtime/exec/timeline.hpp"

namespace kiln::detail {

class Monitor;

/// Puts one command on the given queue, with the given wait list.
using Issue = FunctionRef<ocl::Event(const ocl::Queue&, ocl::WaitList)>;

/// The rows of one profile.
class Tally {
 public:
  /// Counts the work of `executor`, or of all if there is none, from now until `stop`.
  static std::shared_ptr<Tally> start(std::optional<Executor> executor);
  void stop();

  [[nodiscard]] static bool any_running() { return running_count.load() != 0; }
  static std::vector<std::shared_ptr<Tally>> running_for(const Monitor& monitor);

  [[nodiscard]] bool watches(const Monitor& monitor) const {
    return only_ == nullptr || only_ == &monitor;
  }
  void add(const Activity& activity, std::int64_t nanoseconds);
  [[nodiscard]] std::vector<Profile::Row> rows() const;

 private:
  static inline std::atomic<std::size_t> running_count = 0;

  std::optional<Executor> executor_;  ///< Keeps the address in `only_` from being reused.
  const Monitor* only_ = nullptr;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Profile::Row> rows_;
};

class Monitor {
 public:
  /// `timeline` may be null.
  Monitor(ocl::Queue queue, Timeline* timeline, const std::string& device_name);

  [[nodiscard]] bool watched() const { return timeline_ != nullptr || Tally::any_running(); }

  /// Times the command that `issue` queues, in the order of the executor's queue and without
  /// waiting for it.
  void time_command(const Activity& activity, Issue issue);
  /// Records what the calling thread did from `start` until now.
  void record_host(const Activity& activity, std::int64_t start);

  /// Waits for all timed commands, and hands their times on.
  void flush();

 private:
  struct Pending {
    std::string name;  ///< Stands in for that of `activity`, whose program may be evicted.
    Activity activity;
    std::vector<std::shared_ptr<Tally>> tallies;
    ocl::Event event;
    std::int64_t queued_at;
  };

  ocl::Event issue_timed(Issue issue);
  void publish(Pending& pending);

  const ocl::Queue queue_;
  const bool has_timers_;
  Timeline* const timeline_;
  const int track_;

  std::mutex timed_queue_mutex_;
  ocl::Queue timed_queue_;  ///< Made on first use, if `queue_` has no timers.

  std::mutex mutex_;
  std::deque<Pending> pending_;
  std::optional<std::int64_t> clock_offset_;  ///< The host's clock minus the device's.
};

}  // namespace kiln::detail
