// One allocation of shared virtual memory, and the queues that may still be using it.
#pragma once

#include <kiln/ocl/queue.hpp>
#include <mutex>

namespace kiln::ocl::detail {

/// OpenCL counts no references to shared memory and frees it at once, even under a running kernel.
class SvmBlock {
 public:
  explicit SvmBlock(Context context) : context_(std::move(context)) {}
  SvmBlock(const SvmBlock&) = delete;
  SvmBlock& operator=(const SvmBlock&) = delete;
  /// Waits for the queues and frees what the block owns, unless a wait keeps failing.
  ~SvmBlock();

  /// The address that the block frees, or null.
  [[nodiscard]] void* owned() const { return owned_; }
  void own(void* data) { owned_ = data; }

  /// Call it before a command of `queue` is given the block.
  void used_on(_cl_command_queue* queue);
  [[nodiscard]] std::vector<Queue> queues() const;

 private:
  Context context_;
  void* owned_ = nullptr;
  mutable std::mutex mutex_;
  std::vector<Queue> queues_;
};

}  // namespace kiln::ocl::detail
