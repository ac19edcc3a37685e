// Shared virtual memory: bytes that have one address on the host and on the devices.
#pragma once

#include <kiln/ocl/memory.hpp>

namespace kiln::ocl {

class Event;

namespace detail {
class SvmBlock;
}

/// When the host may touch shared virtual memory.
enum class SvmKind {
  coarse_grain,        ///< The host touches it only while it is mapped.
  fine_grain,          ///< The host touches it whenever no command does.
  fine_grain_atomics,  ///< Host and devices may also meet through atomics.
};

/// A part of a block of shared virtual memory. Copies and slices share the block. The last one
/// waits for the commands that were given the block, and frees it.
class SvmMemory {
 public:
  SvmMemory() = default;
  /// `access` restricts the device. An `alignment` of zero suits every type of OpenCL C.
  SvmMemory(const Context& context, std::size_t bytes, SvmKind kind = SvmKind::coarse_grain,
            Access access = read_write, unsigned alignment = 0);

  /// Takes over a pointer from `clSVMAlloc`.
  [[nodiscard]] static SvmMemory adopt(const Context& context, void* data, std::size_t bytes);
  /// Refers to memory that the caller frees, such as any host memory under fine-grain system SVM.
  [[nodiscard]] static SvmMemory borrow(const Context& context, void* data, std::size_t bytes);

  /// The address of the first byte; null if there is no block.
  [[nodiscard]] void* native() const noexcept { return block_ ? data_ : nullptr; }
  [[nodiscard]] std::size_t bytes() const noexcept { return block_ ? bytes_ : 0; }
  /// A part of these bytes. Throws `UsageError` past their end.
  [[nodiscard]] SvmMemory slice(std::size_t offset, std::size_t bytes) const;
  explicit operator bool() const noexcept { return block_ != nullptr; }

  /// Not public: the entry for Kiln's own compiled code.
  [[nodiscard]] const std::shared_ptr<detail::SvmBlock>& detail_block() const { return block_; }

 private:
  std::shared_ptr<detail::SvmBlock> block_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace kiln::ocl
