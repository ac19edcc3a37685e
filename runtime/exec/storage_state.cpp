// Orders the uses of one storage: commands, mappings and background copies.
#include "runtime/exec/storage_state.hpp"

#include <chrono>
#include <thread>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/lifetime.hpp"

namespace kiln::detail {
namespace {

// Waits until the caller has the last reference, which is a moment after the commands have ended.
void await_sole_ownership(const ocl::RawBuffer& buffer, CommandStream& stream) {
  stream.finish();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (buffer.info(ocl::memory_info::reference_count) > 1 &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
}

}  // namespace

void TransferState::end(std::exception_ptr error) {
  error_ = std::move(error);
  promise_.set_value();
}

bool TransferState::ended() const {
  return done_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void TransferState::wait() {
  wait_quietly();
  told_ = true;
  if (error_) std::rethrow_exception(error_);
}

void TransferState::wait_unless_told() {
  if (!told_) wait();
}

Storage::Storage(const Executor& executor, Block block, Origin origin, std::shared_ptr<void> owner)
    : executor_(executor),
      owner_(std::move(owner)),
      block_(std::move(block)),
      origin_(origin),
      whole_(origin == Origin::part ? *static_cast<Storage*>(owner_.get()) : *this),
      last_use_(block_.last_use) {}

Storage::Storage(const Executor& executor, std::size_t deferred_bytes)
    : executor_(executor),
      origin_(Origin::pool),
      whole_(*this),
      last_use_(0),
      deferred_bytes_(deferred_bytes) {}

Storage::~Storage() {
  if (transfer_ && !inherited(state())) transfer_->wait_quietly();
  if (exiting()) {
    static_cast<void>(block_.buffer.detach());
    return;
  }
  if (!buffer()) return;
  if (whole_.exposed_) {
    const std::lock_guard lock(state().natives_mutex);
    const auto it = state().natives.find(buffer().native());
    if (it != state().natives.end() && it->second.expired()) state().natives.erase(it);
  }
  if (origin_ == Origin::adopted && owner_) insist([&] { state().stream.finish(); });
  if (origin_ == Origin::part && state().traits.sub_buffer_race) {
    best_effort([&] { await_sole_ownership(buffer(), state().stream); });
  }
  if (origin_ == Origin::pool) {
    block_.last_use = last_use_;
    state().pool.give(std::move(block_), !exposed_);
  }
}

void Storage::catch_up() {
  if (HeldWork* const work = holder(); work != nullptr && work != running_work) work->run(true);
  if (!deferred()) return;
  const std::lock_guard lock(mutex_);
  if (!deferred()) return;
  block_ = state().take_block(deferred_bytes_);
  last_use_ = block_.last_use;
  deferred_bytes_ = 0;
}

bool Storage::hold_for(HeldWork& work) {
  if (origin_ != Origin::pool || exposed_ || obstructed_) return false;
  HeldWork* none = nullptr;
  return holder_.compare_exchange_strong(none, &work);
}

void Storage::fail_next_use(std::exception_ptr error) {
  const auto failure = std::make_shared<TransferState>();
  failure->end(std::move(error));
  attach(failure);
}

void Storage::clear_the_way() {
  refuse_if_mapped();
  await_transfer();
}

void Storage::refuse_if_mapped() const {
  if (whole_.reclaim) whole_.reclaim();
  const std::lock_guard lock(whole_.mutex_);
  if (whole_.windows_.empty()) return;
  throw UsageError(
      "A buffer cannot be used while it is mapped. Let the result of map() go out of scope first.");
}

void Storage::await_transfer() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<TransferState> transfer = transfer_;
  if (!transfer) return;
  lock.unlock();
  transfer->wait_quietly();
  lock.lock();
  if (transfer_ == transfer) transfer_ = nullptr;
  update_obstructed();
  transfer->wait_unless_told();
}

ocl::Event Storage::last_work() {
  CommandStream& stream = state().stream;
  // Commands that others queued have no tick, so one is drawn for them now.
  return stream.event_after(whole_.exposed_ ? stream.advance() : whole_.last_use_.load());
}

std::shared_ptr<TransferState> Storage::attach(std::shared_ptr<TransferState> transfer) {
  const std::lock_guard lock(whole_.mutex_);
  whole_.transfer_.swap(transfer);
  whole_.update_obstructed();
  return transfer;
}

Storage::WindowId Storage::open_window(const Window& window) {
  settle();
  if (whole_.reclaim) whole_.reclaim();
  whole_.await_transfer();
  const std::lock_guard lock(whole_.mutex_);
  for (const Window& other : whole_.windows_) {
    const bool overlap =
        window.offset < other.offset + other.bytes && other.offset < window.offset + window.bytes;
    if (overlap && (window.write || other.write)) {
      throw UsageError(
          "These elements are already mapped. Let the earlier result of map() go out of scope "
          "first.");
    }
  }
  whole_.windows_.push_front(window);
  whole_.update_obstructed();
  return whole_.windows_.begin();
}

void Storage::close_window(WindowId window) {
  const std::lock_guard lock(whole_.mutex_);
  whole_.windows_.erase(window);
  whole_.update_obstructed();
}

}  // namespace kiln::detail
