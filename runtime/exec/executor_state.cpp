// Makes and ends an executor's state, queues commands, and recovers from a lack of memory.
#include "runtime/exec/executor_state.hpp"

#include <fmt/core.h>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/lifetime.hpp"
#include "runtime/ocl/host_room.hpp"

namespace kiln::detail {
namespace {

// The statuses, other than a failed allocation, with which drivers report a lack of memory.
constexpr int out_of_resources = -5;
constexpr int out_of_host_memory = -6;
constexpr int invalid_buffer_size = -61;

// With less of the host's memory left than this, the pools are emptied before a build.
constexpr std::size_t ample_room_to_build = std::size_t{512} << 20;

// The driver's complaint if memory ran out. Other errors pass through.
std::optional<std::string> lack_of_memory(bool allocates, FunctionRef<void()> attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const OutOfMemoryError& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return "the host has no memory left";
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
      pool(context, traits.memory_bytes / 4, traits.max_allocation_bytes, traits.simulated),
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
  const std::optional<std::string> cause = lack_of_memory(need.allocates, attempt);
  if (!cause) return;
  // What the program frees to make room must serve any purpose, and not only new buffers.
  for (const auto& other : live_executors()) {
    if (other->device == device) other->pool.disown_used();
  }
  throw_out_of_memory(need, *cause);
}

Block ExecutorState::take_block(std::size_t bytes) {
  Block block;
  with_memory({"a buffer", bytes, true}, [&] { block = pool.take(bytes); });
  return block;
}

void ExecutorState::make_room_to_build(std::string_view name, bool from_source) {
  if (ocl::detail::host_has_room(ample_room_to_build)) return;
  reclaim_memory();
  const bool first = from_source && !compiler_started;
  const std::size_t needed = first ? traits.compiler_start_bytes : traits.compiler_bytes;
  if (ocl::detail::host_has_room(needed)) return;
  pool.disown_used();
  throw_out_of_memory({fmt::format("the build of {}", name), 0},
                      fmt::format("its compiler needs {} MiB, which the limit on this process's "
                                  "memory does not leave",
                                  needed >> 20));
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
  if (cause.ends_with('.')) cause.remove_suffix(1);
  Executor::Stats stats;
  pool.report(stats);
  throw OutOfMemoryError(fmt::format(
      "{} is out of memory for {}{}: {}. This executor uses {} of the device's {} bytes, and the "
      "largest buffer is {} bytes. Free other buffers, or work in smaller pieces.",
      traits.name, need.what, need.bytes != 0 ? fmt::format(" of {} bytes", need.bytes) : "", cause,
      stats.used_bytes, traits.memory_bytes, traits.max_allocation_bytes));
}

}  // namespace kiln::detail
