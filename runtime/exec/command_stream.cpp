// Markers that bound the queue's length and order background copies.
#include "runtime/exec/command_stream.hpp"

#include <algorithm>

namespace kiln::detail {

void retire(ocl::Event& event) {
  try {
    event.wait();
  } catch (const Error&) {
    if (event.done()) event = {};
    throw;
  }
  event = {};
}

void CommandStream::finish() {
  const Tick tick = now();
  queue_.finish();
  reached(tick);
}

void CommandStream::close_window() {
  const std::lock_guard lock(window_mutex_);
  if (now() < window_end_.load()) return;
  retire(last_window_);
  last_window_ = queue_.marker();
  queue_.flush();
  window_end_.store(now() + window);
}

ocl::Event CommandStream::event_after(Tick tick) {
  const std::lock_guard lock(marks_mutex_);
  // A mark is left even if this caller needs none. In a pipeline it is what lets the next copy
  // start after the kernel that used its buffer, rather than after the newest kernel.
  const Tick newest = now();
  if (marks_.empty() || marks_.back().tick < newest) {
    ocl::Event marker = queue_.marker();
    queue_.flush();
    marks_.push_back({newest, std::move(marker)});
    if (marks_.size() > max_marks) marks_.pop_front();
  }
  if (tick <= reached_.load()) return {};
  const auto covers = [&](const Mark& mark) { return mark.tick >= tick; };
  return std::find_if(marks_.begin(), marks_.end(), covers)->event;
}

}  // namespace kiln::detail
