// Moves bytes between ordinary host memory and a device, through pinned memory where that is
// faster.
#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <mutex>

#include <kiln/core/function_ref.hpp>
#include <kiln/ocl/queue.hpp>

namespace kiln::detail {

/// Any thread may use it. Pinned memory is made on first use; where none can be had, the driver
/// moves the bytes by itself.
class Staging {
 public:
  /// With `host_memory`, only small writes are staged.
  Staging(ocl::Context context, ocl::Device device, bool host_memory);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Returns once `source` is consumed, which may be before the device has the bytes.
  void write(const ocl::Queue& queue, const ocl::RawBuffer& to, std::size_t offset,
             const std::byte* source, std::size_t bytes);
  /// Returns once `target` is written.
  void read(const ocl::Queue& queue, const ocl::RawBuffer& from, std::size_t offset,
            std::byte* target, std::size_t bytes);

  /// Frees the pinned memory that is not in use.
  void trim();

  enum class Direction { up, down };
  /// A queue beside the executor's, on which transfers do not wait for kernels.
  const ocl::Queue& side_queue(Direction direction);

 private:
  class Relay;
  class Loan;
  using Relays = std::list<Relay>;

  /// Calls `move_pieces(relay, first, step)` for each of several relays at once; it moves the
  /// pieces at `first`, `first + step` and so on. False if the transfer is left to the driver.
  bool share_out(std::size_t bytes,
                 FunctionRef<void(Relay&, std::size_t, std::size_t)> move_pieces);

  const ocl::Context context_;
  const ocl::Device device_;
  const bool host_memory_;

  std::mutex mutex_;
  std::array<ocl::Queue, 2> side_queues_;
  Relays small_;  ///< Idle, with small halves.
  Relays large_;  ///< Idle, with large halves.
};

}  // namespace kiln::detail
