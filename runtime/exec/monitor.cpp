// Reads the times of finished commands, and gives them to the timeline and the profiles.
#include "runtime/exec/monitor.hpp"

#include "runtime/exec/best_effort.hpp"

namespace kiln::detail {

Monitor::Monitor(ocl::Queue queue, Timeline* timeline, const std::string& device_name)
    : queue_(std::move(queue)),
      has_timers_(has(queue_.info(ocl::queue_info::properties), ocl::QueueFlags::profiling)),
      timeline_(timeline),
      track_(timeline != nullptr ? timeline->add_track(device_name) : 0) {}

// Timers cannot be turned on later, and on NVIDIA they add 8 microseconds to every transfer. So a
// queue normally has none, and a timed command makes a detour through one that does.
ocl::Event Monitor::issue_timed(Issue issue) {
  if (has_timers_) return issue(queue_, {});
  {
    const std::lock_guard lock(timed_queue_mutex_);
    if (!timed_queue_) {
      timed_queue_ = ocl::Queue(queue_.context(), queue_.device(), ocl::QueueFlags::profiling);
    }
  }
  const ocl::Event earlier_work = queue_.marker();
  queue_.flush();
  ocl::Event event = issue(timed_queue_, earlier_work);
  const bool rejoined = best_effort([&] {
    timed_queue_.flush();
    queue_.barrier(ocl::WaitList(event).without_event());
  });
  if (!rejoined) event.wait();
  return event;
}

void Monitor::time_command(const Activity& activity, Issue issue) {
  const std::int64_t queued_at = host_time();
  Pending pending{std::string(activity.name), activity, Tally::running_for(*this),
                  issue_timed(issue), queued_at};

  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(pending));
  constexpr std::size_t batch = 256;
  best_effort([&] {
    for (; pending_.size() > batch && pending_.front().event.done(); pending_.pop_front()) {
      publish(pending_.front());
    }
  });
}

void Monitor::record_host(const Activity& activity, std::int64_t start) {
  if (!watched()) return;
  const std::int64_t duration = host_time() - start;
  if (timeline_ != nullptr) {
    timeline_->add_slice(timeline_->thread_track(), activity, start, duration);
  }
  if (activity.kind == Activity::Kind::build) return;
  for (const auto& tally : Tally::running_for(*this)) tally->add(activity, duration);
}

void Monitor::flush() {
  const std::lock_guard lock(mutex_);
  for (; !pending_.empty(); pending_.pop_front()) publish(pending_.front());
  if (timeline_ != nullptr) timeline_->flush();
}

void Monitor::publish(Pending& pending) {
  // A command that failed has no times, and whoever waits for its result is told.
  best_effort([&] {
    const ocl::Profile times = pending.event.profile();
    const auto duration = static_cast<std::int64_t>(times.nanoseconds());
    pending.activity.name = pending.name;
    for (const auto& tally : pending.tallies) tally->add(pending.activity, duration);
    if (timeline_ == nullptr) return;
    // One offset for the whole process keeps slices from overlapping.
    if (!clock_offset_) clock_offset_ = pending.queued_at - static_cast<std::int64_t>(times.queued);
    timeline_->add_slice(track_, pending.activity,
                         static_cast<std::int64_t>(times.started) + *clock_offset_, duration);
  });
}

}  // namespace kiln::detail
