// The executor: the context, queue, caches and memory pool of one device.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <kiln/ocl/device.hpp>

namespace kiln {

namespace detail {
class ExecutorState;
}

/// Runs work on one device, in order. Copies share everything, and any thread may use any of them.
class Executor {
 public:
  /// Counts since the executor was made.
  struct Stats {
    std::size_t builds = 0;       ///< Programs built from source.
    std::size_t disk_hits = 0;    ///< Programs loaded from the disk cache.
    std::size_t launches = 0;     ///< Kernels queued.
    std::size_t allocations = 0;  ///< Blocks of memory asked of the driver.
  };

  explicit Executor(const ocl::Device& device);

  [[nodiscard]] const ocl::Device& device() const;
  [[nodiscard]] Stats stats() const;

  /// Waits for all queued work. Never needed for a right result.
  void finish() const;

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

  /// Not public: the entry for Kiln's own compiled code.
  [[nodiscard]] detail::ExecutorState& detail_state() const { return *state_; }

 private:
  std::shared_ptr<detail::ExecutorState> state_;
};

/// Every usable device, the best first.
std::vector<ocl::Device> devices();

/// The executor of the best device, or of the one that `KILN_DEVICE` names. Never destroyed.
Executor& default_executor();

}  // namespace kiln
