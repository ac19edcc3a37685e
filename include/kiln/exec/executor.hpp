// The executor: the context, queue, caches and memory pool of one device.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <kiln/ocl/device.hpp>

namespace kiln {

namespace ocl {
class Context;
class Queue;
}  // namespace ocl

namespace detail {
class ExecutorState;
class Storage;

/// A buffer, or a view that is a contiguous part of one.
template <class T>
concept Stored = requires(const T& range) {
  range.detail_span();
};
}  // namespace detail

/// Runs work on one device, in order. Copies share everything, and any thread may use any of them.
class Executor {
 public:
  /// Counts since the executor was made, and the device memory that it holds.
  struct Stats {
    std::size_t builds = 0;        ///< Programs built from source.
    std::size_t disk_hits = 0;     ///< Programs loaded from the disk cache.
    std::size_t launches = 0;      ///< Kernels queued.
    std::size_t allocations = 0;   ///< Blocks of memory asked of the driver.
    std::size_t used_bytes = 0;    ///< In buffers and in the scratch memory of running calls.
    std::size_t peak_bytes = 0;    ///< The most that `used_bytes` has been.
    std::size_t pooled_bytes = 0;  ///< Kept for reuse.
    /// Programs built for the values that a hot kernel keeps getting. `builds` leaves them out.
    std::size_t specialisations = 0;
  };

  explicit Executor(const ocl::Device& device);
  // There is no move, so that no executor is ever empty.
  Executor(const Executor&) = default;
  Executor& operator=(const Executor&) = default;

  /// Works on another library's in-order `cl_command_queue`, which it retains.
  [[nodiscard]] static Executor from_native(_cl_command_queue* queue);

  [[nodiscard]] const ocl::Device& device() const;
  [[nodiscard]] const ocl::Context& context() const;
  /// The in-order queue that runs the kernels.
  [[nodiscard]] const ocl::Queue& queue() const;
  /// The same as a `cl_command_queue`, which the executor still owns.
  [[nodiscard]] _cl_command_queue* native() const;

  /// Calls `f(queue)` and returns its result. What `f` queues sees all earlier work on `buffers`,
  /// background copies included, and later work sees what it wrote.
  template <std::invocable<_cl_command_queue*> F, detail::Stored... Buffers>
  decltype(auto) with_native(F&& f, const Buffers&... buffers) const {
    (lend(buffers.detail_span().storage.get()), ...);
    return std::forward<F>(f)(native());
  }

  [[nodiscard]] Stats stats() const;

  /// Waits for all queued work. Never needed for a right result.
  void finish() const;

  /// Waits for all queued work, and gives the memory that is kept for reuse back to the driver.
  void trim() const;
  /// The most bytes that are kept for reuse: at first, a quarter of the device's memory.
  [[nodiscard]] std::size_t pool_limit() const;
  void set_pool_limit(std::size_t bytes);

  /// Whether generated kernels check their indices. `KILN_CHECK=1` turns it on from the start.
  [[nodiscard]] bool checked() const;
  void set_checked(bool on);

  /// How generated kernels may round. Anything but `exact` can differ from the host.
  enum class Math {
    exact,     ///< Every operation is rounded as the host rounds it.
    contract,  ///< A multiplication and an addition may be fused.
    fast,      ///< The driver's fast, relaxed math.
  };
  [[nodiscard]] Math math() const;
  void set_math(Math math);

  friend bool operator==(const Executor&, const Executor&) = default;

  /// Not public: the entries for Kiln's own compiled code.
  [[nodiscard]] detail::ExecutorState& detail_state() const { return *state_; }
  explicit Executor(std::shared_ptr<detail::ExecutorState> state) : state_(std::move(state)) {}

 private:
  void lend(detail::Storage* storage) const;

  std::shared_ptr<detail::ExecutorState> state_;
};

/// Every usable device, the best first.
std::vector<ocl::Device> devices();

/// The best device, or the one that `KILN_DEVICE` names.
ocl::Device default_device();

/// The executor of `default_device()`. Never destroyed.
Executor& default_executor();

}  // namespace kiln
