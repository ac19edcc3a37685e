// Writes, reads, copies and maps, in the order of the executor's queue.
#include <algorithm>
#include <memory>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/storage_state.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
namespace {

// Bounds the host memory that a copy between two devices needs.
constexpr std::size_t bounce_bytes = std::size_t{64} << 20;

// Runs a transfer that the host takes part in, which may be made of many commands.
void run_transfer(Storage& storage, const Activity& activity, FunctionRef<void()> transfer) {
  ExecutorState& state = storage.state();
  state.stream.throttle();
  // While somebody watches, the wait for earlier work must not count as this transfer's time.
  const bool watched = state.monitor.watched();
  if (watched) state.stream.finish();
  const std::int64_t start = watched ? host_time() : 0;
  try {
    state.with_memory({activity.name, activity.bytes}, transfer);
  } catch (...) {
    storage.used_at(state.stream.advance());  // Some of its commands may be queued.
    throw;
  }
  storage.used_at(state.stream.advance());
  if (!watched) return;
  state.stream.finish();
  state.monitor.record_host(activity, start);
}

void copy_on_device(Storage& from, std::size_t from_offset, Storage& to, std::size_t to_offset,
                    std::size_t bytes, CallSite site) {
  ExecutorState& state = from.state();
  const Tick tick = state.submit({Activity::Kind::transfer, "copy", site, 2 * bytes},
                                 [&](const ocl::Queue& queue, ocl::WaitList wait) {
                                   return queue.copy_bytes(from.buffer(), from_offset, to.buffer(),
                                                           to_offset, bytes, wait);
                                 });
  from.used_at(tick);
  to.used_at(tick);
}

// Executors need not share a context, so the bytes pass through the host. The read waits for the
// source's earlier work and the write takes its place in the target's queue, which orders the copy
// on both.
void copy_across(Storage& from, std::size_t from_offset, Storage& to, std::size_t to_offset,
                 std::size_t bytes, CallSite site) {
  if (from.state().traits.host_memory && from.buffer() != to.buffer()) {
    // This mapping is not noted in the storage, so that other threads can go on reading it.
    ocl::RawMapping source;
    run_transfer(from, {Activity::Kind::transfer, "map", site}, [&] {
      source = from.state().stream.queue().map_bytes(from.buffer(), from_offset, bytes,
                                                     ocl::MapFlags::read);
    });
    write_bytes(to, to_offset, source.data(), bytes, site);
    run_transfer(from, {Activity::Kind::transfer, "unmap", site},
                 [&] { source.unmap(ocl::no_event); });
    return;
  }
  // Two executors on one context can hold the same memory, and then all is read first.
  const std::size_t step = from.buffer() == to.buffer() ? bytes : std::min(bytes, bounce_bytes);
  std::unique_ptr<std::byte[]> bounce;
  from.state().with_memory({"a copy between executors", step},
                           [&] { bounce = std::make_unique_for_overwrite<std::byte[]>(step); });
  for (std::size_t at = 0; at < bytes; at += step) {
    const std::size_t piece = std::min(step, bytes - at);
    read_bytes(from, from_offset + at, bounce.get(), piece, site);
    write_bytes(to, to_offset + at, bounce.get(), piece, site);
  }
}

class OpenMapping {
 public:
  OpenMapping(Storage& storage, const Storage::Window& window)
      : storage_(share(storage)), window_(storage.open_window(window)) {}
  OpenMapping(const OpenMapping&) = delete;
  OpenMapping& operator=(const OpenMapping&) = delete;

  ~OpenMapping() {
    try {
      if (mapping.data() != nullptr) {
        run_transfer(*storage_, {Activity::Kind::transfer, "unmap"},
                     [&] { mapping.unmap(ocl::no_event); });
      }
    } catch (...) {
      // What the host wrote may be lost, so the next use of the buffer must hear of it.
      best_effort([&] { storage_->fail_next_use(std::current_exception()); });
    }
    storage_->close_window(window_);
  }

 private:
  const StorageHandle storage_;
  const Storage::WindowId window_;

 public:
  ocl::RawMapping mapping;
};

}  // namespace

void write_bytes(Storage& to, std::size_t offset, const void* source, std::size_t bytes,
                 CallSite site) {
  if (bytes == 0) return;
  if (Watcher* const told = watcher()) told->will_upload({to, offset, bytes});
  to.prepare();
  ExecutorState& state = to.state();
  run_transfer(to, {Activity::Kind::transfer, "upload", site, bytes}, [&] {
    state.staging.write(state.stream.queue(), to.buffer(), offset,
                        static_cast<const std::byte*>(source), bytes);
  });
}

void read_bytes(Storage& from, std::size_t offset, void* target, std::size_t bytes, CallSite site) {
  if (bytes == 0) return;
  if (Watcher* const told = watcher()) told->will_show(from, site);
  from.prepare();
  ExecutorState& state = from.state();
  const bool posted = from.message && offset == 0 && !state.monitor.watched();
  if (posted && state.mailbox.collect(from.message, target, bytes)) return;
  const Tick before = state.stream.now();
  run_transfer(from, {Activity::Kind::transfer, "download", site, bytes}, [&] {
    state.staging.read(state.stream.queue(), from.buffer(), offset, static_cast<std::byte*>(target),
                       bytes);
  });
  state.stream.reached(before);
}

void copy_bytes(Storage& from, std::size_t from_offset, Storage& to, std::size_t to_offset,
                std::size_t bytes, CallSite site) {
  if (bytes == 0) return;
  if (Watcher* const told = watcher()) {
    return told->copy({from, from_offset, bytes}, {to, to_offset, bytes}, site,
                      [&] { copy_bytes(from, from_offset, to, to_offset, bytes, site); });
  }
  from.prepare();
  to.prepare();
  if (&from.state() != &to.state()) {
    copy_across(from, from_offset, to, to_offset, bytes, site);
  } else if (&from != &to || from_offset >= to_offset + bytes || to_offset >= from_offset + bytes) {
    copy_on_device(from, from_offset, to, to_offset, bytes, site);
  } else if (from_offset != to_offset) {
    const StorageHandle between = allocate(from.executor(), bytes);
    between->prepare();
    copy_on_device(from, from_offset, *between, 0, bytes, site);
    copy_on_device(*between, 0, to, to_offset, bytes, site);
  }
}

std::shared_ptr<void> map_bytes(Storage& storage, std::size_t offset, std::size_t bytes, bool read,
                                bool write, CallSite site) {
  if (bytes == 0) return nullptr;
  if (Watcher* const told = watcher()) {
    if (read) told->will_show(storage, site);
    if (write) told->will_upload({storage, offset, bytes});
  }
  const auto open = std::make_shared<OpenMapping>(storage, Storage::Window{offset, bytes, write});
  const ocl::MapFlags flags = !write ? ocl::MapFlags::read
                              : read ? ocl::MapFlags::read | ocl::MapFlags::write
                                     : ocl::MapFlags::write;
  run_transfer(storage, {Activity::Kind::transfer, "map", site}, [&] {
    open->mapping =
        storage.state().stream.queue().map_bytes(storage.buffer(), offset, bytes, flags);
  });
  return {open, open->mapping.data()};
}

}  // namespace kiln::detail
