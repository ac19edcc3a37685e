// Host memory into which a kernel posts a small result, so that the host needs no read command.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <kiln/ocl/queue.hpp>

#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// A message has up to `mailbox_words` words of 32 bits. It lasts until `mailbox_slots` later ones
/// were reserved.
inline constexpr std::size_t mailbox_words = 16;
inline constexpr std::size_t mailbox_slots = 256;
/// Set in every stamp, so that none is zero, which is what an empty slot holds.
inline constexpr std::uint32_t mailbox_stamp = 1U << 31;

/// A result that a kernel is to post. The kernel takes `mailbox` and `sequence` as arguments.
struct Message {
  Argument mailbox = no_buffer;
  std::uint64_t sequence = 0;  ///< Zero if there is no message.
  std::size_t bytes = 0;
  bool awaits_kernel = false;  ///< Whether its reader also waits for the queued work to end.
  std::size_t offset = 0;      ///< Of the part that a reader wants.

  explicit operator bool() const { return sequence != 0; }
};

/// OpenCL does not promise that the host sees what a kernel writes to a mapped buffer. So every
/// word travels with its message's stamp, and whoever asks for a message must have another way to
/// the result. Any thread may use it.
class Mailbox {
 public:
  explicit Mailbox(ExecutorState& state) : state_(state) {}

  /// Gives no message if the device has no mailbox or `bytes` do not fit.
  Message reserve(std::size_t bytes);

  /// Waits for a message whose kernel is queued, and copies `bytes` from its offset to `target`.
  /// The kernel may still be running afterwards. False if the message is lost.
  bool collect(const Message& message, void* target, std::size_t bytes);

 private:
  void open();
  [[nodiscard]] std::uint64_t* slot_of(const Message& message) const;
  [[nodiscard]] bool outdated(const Message& message) const;
  bool try_to_read(const Message& message, void* target, std::size_t bytes) const;

  ExecutorState& state_;
  std::once_flag opened_;
  ocl::RawMapping memory_;
  _cl_mem* handle_ = nullptr;
  std::atomic<bool> works_ = false;
  std::atomic<std::uint64_t> last_sequence_ = 0;
};

/// Reserves a message that repeats the first `bytes` which the next kernel leaves in `storage`, and
/// has `read_bytes` look for it. Nothing else may write to the storage afterwards.
Message reserve_copy(Storage& storage, std::size_t bytes, bool awaits_kernel = false);

}  // namespace kiln::detail
