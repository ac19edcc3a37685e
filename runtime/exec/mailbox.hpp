// Host memory into which a kernel posts a small result, so that the host needs no read command.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <kiln/ocl/queue.hpp>

#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// A letter has up to `letter_words` words of 32 bits. It lasts until `mailbox_slots` later ones
/// were announced. The kernels' side is engine/primitives/post.cl.
inline constexpr std::size_t letter_words = 16;
inline constexpr std::size_t mailbox_slots = 256;

/// A result that a kernel is to post. The kernel takes `mailbox` and `number` as arguments.
struct Letter {
  Argument mailbox = no_buffer;
  std::uint64_t number = 0;  ///< Zero if there is no letter.
  std::size_t bytes = 0;
  bool awaits_kernel = false;  ///< Whether its reader also waits for the queued work to end.

  explicit operator bool() const { return number != 0; }
};

/// OpenCL does not promise that the host sees what a kernel writes to a mapped buffer. So every
/// word travels with its letter's stamp, and whoever asks for a letter must have another way to the
/// result. Any thread may use it.
class Mailbox {
 public:
  explicit Mailbox(ExecutorState& state) : state_(state) {}

  /// Gives no letter if the device has no mailbox or `bytes` do not fit.
  Letter announce(std::size_t bytes);

  /// Waits for a letter whose kernel is queued, and copies its first `bytes` to `target`. The
  /// kernel may still be running afterwards. False if the letter is lost.
  bool collect(const Letter& letter, void* target, std::size_t bytes);

 private:
  void open();
  [[nodiscard]] std::uint64_t* slot_of(const Letter& letter) const;
  [[nodiscard]] bool outdated(const Letter& letter) const;
  bool try_to_read(const Letter& letter, void* target, std::size_t bytes) const;

  ExecutorState& state_;
  std::once_flag opened_;
  ocl::RawMapping memory_;
  _cl_mem* handle_ = nullptr;
  std::atomic<bool> works_ = false;
  std::atomic<std::uint64_t> last_number_ = 0;
};

Mailbox& mailbox_of(const Executor& executor);

/// Announces a letter that repeats the first `bytes` which the next kernel leaves in `storage`, and
/// has `read_bytes` look for it. Nothing else may write to the storage afterwards.
Letter announce_copy(Storage& storage, std::size_t bytes, bool awaits_kernel = false);

}  // namespace kiln::detail
