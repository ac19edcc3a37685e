// A storage from the inside: its block, and what may stand in the way of using it.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <mutex>

#include <kiln/exec/storage.hpp>

#include "runtime/exec/executor_state.hpp"
#include "runtime/exec/held_work.hpp"

namespace kiln::detail {

/// The outcome of work that no call was waiting for.
class TransferState {
 public:
  /// `error` is null for success.
  void end(std::exception_ptr error);

  [[nodiscard]] bool ended() const;
  void wait_quietly() const { done_.wait(); }
  /// Waits, and throws the failure.
  void wait();
  /// The same, unless somebody has been told of the failure.
  void wait_unless_told();

 private:
  std::promise<void> promise_;
  const std::shared_future<void> done_ = promise_.get_future().share();
  std::exception_ptr error_;
  std::atomic<bool> told_ = false;
};

class Storage : public std::enable_shared_from_this<Storage> {
 public:
  enum class Origin { pool, adopted, part };

  /// `owner` is the parent of a part, or what adopted memory lives in.
  Storage(const Executor& executor, Block block, Origin origin, std::shared_ptr<void> owner = {});
  /// Takes its block from the pool when it is first used.
  Storage(const Executor& executor, std::size_t deferred_bytes);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] Executor& executor() { return executor_; }
  [[nodiscard]] ExecutorState& state() const { return executor_.detail_state(); }
  [[nodiscard]] const ocl::RawBuffer& buffer() const { return block_.buffer; }
  [[nodiscard]] Origin origin() const { return origin_; }
  /// The parent of a part, or else itself.
  [[nodiscard]] Storage& whole() { return whole_; }
  [[nodiscard]] std::uint64_t id() const { return block_.id; }

  /// Comes before each command: settles, waits for a background copy, and refuses if a mapping is
  /// open.
  void prepare() {
    settle();
    if (whole_.obstructed_.load()) whole_.clear_the_way();
  }
  /// Queues the held calls that touch it, and sees that it has its block.
  void settle() {
    if (whole_.holder_.load() != nullptr || whole_.deferred()) whole_.catch_up();
  }
  /// Comes after each command.
  void used_at(Tick tick) { raise_to(whole_.last_use_, tick); }

  /// An event that follows the queued work on this storage; empty if there is none.
  ocl::Event last_work();
  /// Makes later work wait for `transfer`, and returns the one that it waited for until now.
  std::shared_ptr<TransferState> attach(std::shared_ptr<TransferState> transfer);
  void refuse_if_mapped() const;

  struct Window {
    std::size_t offset;
    std::size_t bytes;
    bool write;
  };
  using WindowId = std::list<Window>::iterator;
  /// Notes a mapping. Only those that read may overlap.
  WindowId open_window(const Window& window);
  void close_window(WindowId window);

  /// Notes that others have the handle, and may queue work on it at any time.
  void expose() { whole_.exposed_ = true; }

  /// Whether it has never been used, and so has neither a block nor contents.
  [[nodiscard]] bool deferred() const { return deferred_bytes_.load() != 0; }
  /// The memory that it has, for its holder to ask.
  [[nodiscard]] std::size_t bytes_held() const {
    return deferred() || !buffer() ? 0 : buffer().bytes();
  }
  [[nodiscard]] HeldWork* holder() const { return holder_.load(); }
  /// Whether no call, held or queued, has touched it.
  [[nodiscard]] bool is_blank() const { return deferred() && holder() == nullptr; }
  /// Leaves it to the calls of `work`. False if it is another's, or if it may be used in ways that
  /// it does not hear of.
  bool hold_for(HeldWork& work);
  void release_hold() { holder_.store(nullptr, std::memory_order_release); }
  /// Has its next use throw `error`.
  void fail_next_use(std::exception_ptr error);

  std::size_t reach = 0;    ///< The bytes that its spans may use. Its block may have more.
  std::size_t held_as = 0;  ///< For its holder's own use.
  Message message;          ///< See `reserve_copy`.
  bool aligned = true;
  bool can_have_parts = true;
  /// Closes a mapping that is kept open only until the storage is needed. Set before any use.
  std::function<void()> reclaim;

 private:
  void catch_up();
  void clear_the_way();
  void await_transfer();
  void update_obstructed() { obstructed_ = transfer_ != nullptr || !windows_.empty(); }

  Executor executor_;
  const std::shared_ptr<void> owner_;
  Block block_;
  const Origin origin_;
  Storage& whole_;  ///< The parent of a part, which holds the state below for it; else itself.

  std::atomic<Tick> last_use_;
  std::atomic<bool> exposed_ = false;
  std::atomic<bool> obstructed_ = false;
  std::atomic<HeldWork*> holder_ = nullptr;
  std::atomic<std::size_t> deferred_bytes_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<TransferState> transfer_;
  std::list<Window> windows_;
};

}  // namespace kiln::detail
