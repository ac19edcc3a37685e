// Copies between host and device that run in the background, beside the kernels.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <kiln/exec/storage.hpp>

namespace kiln {

namespace detail {
class TransferState;
}

/// A background copy. Later work on its buffer waits for it by itself.
class Transfer {
 public:
  /// One that has ended.
  Transfer() = default;

  /// Waits for the copy, and throws if it failed.
  void wait() const;
  /// Whether `wait` would return at once.
  [[nodiscard]] bool ready() const;

  /// Not public: the entry for Kiln's own compiled code.
  explicit Transfer(std::shared_ptr<detail::TransferState> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<detail::TransferState> state_;
};

namespace detail {

[[noreturn]] void refuse_null_range();

/// `owner` keeps `source` alive until it is consumed. With no owner, the call waits for that.
Transfer start_write(Storage& to, std::size_t offset, const void* source, std::size_t bytes,
                     std::shared_ptr<const void> owner, CallSite site);

/// `owner` keeps `target` alive until it is written. With no owner, destroying the last copy of the
/// result waits for that.
Transfer start_read(Storage& from, std::size_t offset, void* target, std::size_t bytes,
                    std::shared_ptr<const void> owner, CallSite site);

}  // namespace detail
}  // namespace kiln
