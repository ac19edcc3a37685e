// Makes and ends an executor's state, queues commands, and recovers from a lack of memory.
#include "runtime/exec/executor_state.hpp"

#include <fmt/core.h>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/lifetime.hpp"

namespace kiln::detail {
namespace {

// The statuses, other than a failed allocation, with which drivers report a lack of memory.
constexpr int out_of_resources = -5;
constexpr int out_of_host_memory = -6;
constexpr int invalid_buffer_size = -61;

// The driver's complaint if memory ran out. Other errors pass through.
std::optional<std::string> lack_of_memory(bool allocates, FunctionRef<void()> attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const OutOfMemoryError& error) {
    return error.what();
  } catch (const ClError& error) {
    const int status = error.status();
    const bool refused = status == out_of_resources || status == invalid_buffer_size;
    if (status == out_of_host_memory || (allocates && refused)) return error.what();
    throw;
  }
}

}  // namespace

ExecutorState::ExecutorState(const ocl::Queue& queue, DeviceTraits device_traits, Settings chosen)
    : device(queue.device()),
      context(queue.context()),
      traits(std::move(device_traits)),
      settings(std::move(chosen)),
      stream(queue),
      monitor(queue, settings.trace_file.empty() ? nullptr : &Timeline::open(settings.trace_file),
              traits.name),
      pool(context, traits.memory_bytes / 4, traits.max_allocation_bytes,
           traits.driver == DeviceTraits::Driver::oclgrind),
      staging(context, device, traits.host_memory),
      disk_cache(settings.cache_dir, settings.cache_bytes),
      checked(settings.checked),
      specialise(settings.specialise) {}

ExecutorState::~ExecutorState() {
  insist([&] { finish(); });
}

void ExecutorState::drain_background() {
  uploader.drain();
  downloader.drain();
}

void ExecutorState::finish() {
  drain_background();
  stream.finish();
  monitor.flush();
}

Tick ExecutorState::submit(const Activity& activity, Issue issue) {
  stream.throttle();
  const Need need{activity.name, activity.bytes};
  if (monitor.watched()) {
    monitor.time_command(activity, [&](const ocl::Queue& queue, ocl::WaitList wait) {
      ocl::Event event;
      with_memory(need, [&] { event = issue(queue, wait); });
      return event;
    });
  } else {
    with_memory(need, [&] { issue(stream.queue(), ocl::no_event); });
  }
  return stream.advance();
}

void ExecutorState::with_memory(const Need& need, FunctionRef<void()> attempt) {
  if (!lack_of_memory(need.allocates, attempt)) return;
  reclaim_memory();
  if (const auto cause = lack_of_memory(need.allocates, attempt)) throw_out_of_memory(need, *cause);
}

void ExecutorState::reclaim_memory() {
  // Other executors' pools take from the same device.
  for (const auto& other : live_executors()) {
    if (other->device != device) continue;
    other->pool.trim();
    other->staging.trim();
  }
  // A driver frees a block only when the work on it has ended.
  stream.finish();
}

void ExecutorState::throw_out_of_memory(const Need& need, std::string_view cause) const {
  Executor::Stats stats;
  pool.report(stats);
  throw OutOfMemoryError(fmt::format(
      "{} is out of memory for {}{}: {}. This executor uses {} of the device's {} bytes, and the "
      "largest buffer is {} bytes. Free other buffers, or work in smaller pieces.",
      traits.name, need.what, need.bytes != 0 ? fmt::format(" of {} bytes", need.bytes) : "", cause,
      stats.used_bytes, traits.memory_bytes, traits.max_allocation_bytes));
}

}  // namespace kiln::detail
