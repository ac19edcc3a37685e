// Background copies. Each runs on a queue of its own direction, between the earlier and the later
// work on its storage. The host does the waiting, so no queue ever blocks on a user event.
#include <kiln/exec/transfer.hpp>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/storage_state.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln {
namespace detail {
namespace {

using Direction = Staging::Direction;

// The job does not own its storage: the storage's destructor waits for the job.
std::shared_ptr<TransferState> start(Storage& storage, Direction direction,
                                     const Activity& activity, std::shared_ptr<const void> owner,
                                     std::function<void(const ocl::Queue&)> move_bytes) {
  storage.settle();
  storage.refuse_if_mapped();
  ExecutorState& state = storage.state();
  const ocl::Queue& queue = state.staging.side_queue(direction);
  const auto earlier_work = std::make_shared<const ocl::Event>(storage.last_work());
  auto transfer = std::make_shared<TransferState>();

  // Jobs on one storage must reach a worker in the order in which they wait for each other.
  const std::lock_guard lock(state.background_mutex);
  const std::shared_ptr<TransferState> earlier_copy = storage.attach(transfer);
  // Nothing may throw from here on, or the storage would wait for ever. A copy of an event could.
  auto job = [=, &state, &queue, owner = std::move(owner), move_bytes = std::move(move_bytes)] {
    std::exception_ptr error;
    try {
      if (earlier_copy) earlier_copy->wait_unless_told();
      earlier_work->wait();
      const std::int64_t began = host_time();
      state.with_memory({activity.name, activity.bytes}, [&] {
        move_bytes(queue);
        queue.finish();
      });
      state.monitor.record_host(activity, began);
    } catch (...) {
      error = std::current_exception();
      // Later work must not start while commands on the storage may still run.
      insist([&] { earlier_work->wait(); });
      insist([&] { queue.finish(); });
    }
    transfer->end(std::move(error));
  };

  // Oclgrind cannot be called from two threads. Where no thread can be had, the copy is done now.
  Worker& worker = direction == Direction::up ? state.uploader : state.downloader;
  const bool threads = !state.traits.simulated;
  if (!threads || !best_effort([&] { worker.post(job); })) job();
  return transfer;
}

// What the handles of a download share.
struct ReadHandle {
  ~ReadHandle() {
    if (borrows_target) transfer->wait_quietly();
  }

  StorageHandle source;  ///< So that a temporary buffer's destructor does not wait for the copy.
  std::shared_ptr<TransferState> transfer;
  bool borrows_target = false;
};

}  // namespace

void refuse_null_range() {
  throw UsageError("async::copy needs a host range, but the shared_ptr is null.");
}

Transfer start_write(Storage& to, std::size_t offset, const void* source, std::size_t bytes,
                     std::shared_ptr<const void> owner, CallSite site) {
  if (bytes == 0) return {};
  if (Watcher* const told = watcher()) told->will_upload({to, offset, bytes});
  const bool borrowed = owner == nullptr;
  Transfer transfer(start(to, Direction::up,
                          {Activity::Kind::transfer, "async upload", site, bytes}, std::move(owner),
                          [=, &to](const ocl::Queue& queue) {
                            to.state().staging.write(queue, to.buffer(), offset,
                                                     static_cast<const std::byte*>(source), bytes);
                          }));
  if (borrowed) transfer.wait();
  return transfer;
}

Transfer start_read(Storage& from, std::size_t offset, void* target, std::size_t bytes,
                    std::shared_ptr<const void> owner, CallSite site) {
  if (bytes == 0) return {};
  if (Watcher* const told = watcher()) told->will_show(from, site);
  const bool borrowed = owner == nullptr;
  const auto download = std::make_shared<ReadHandle>();
  download->source = share(from);
  download->transfer =
      start(from, Direction::down, {Activity::Kind::transfer, "async download", site, bytes},
            std::move(owner), [=, &from](const ocl::Queue& queue) {
              from.state().staging.read(queue, from.buffer(), offset,
                                        static_cast<std::byte*>(target), bytes);
            });
  download->borrows_target = borrowed;
  return Transfer({download, download->transfer.get()});
}

}  // namespace detail

void Transfer::wait() const {
  if (state_) state_->wait();
}

bool Transfer::ready() const { return !state_ || state_->ended(); }

}  // namespace kiln
