// What buffers, images and pipes share.
#pragma once

#include <kiln/core/access.hpp>
#include <kiln/ocl/context.hpp>

namespace kiln::ocl {

/// The host memory behind a new buffer or image.
struct HostMemory {
  /// Starts as a copy of `data`.
  static HostMemory copy(const void* data) {
    return {MemoryFlags::copy_host_ptr, const_cast<void*>(data)};
  }
  /// Lives in `data`, which must outlast the object and its commands: see `Memory::on_destroy`.
  static HostMemory use(void* data) { return {MemoryFlags::use_host_ptr, data}; }
  /// Lives in memory that the driver allocates for quick maps and transfers.
  static HostMemory pinned() { return {MemoryFlags::alloc_host_ptr, nullptr}; }

  MemoryFlags flags = MemoryFlags::none;
  void* data = nullptr;
};

/// A memory object of any kind.
class Memory : public Object<_cl_mem> {
 public:
  using Object::Object;

  [[nodiscard]] Context context() const;

  /// Calls `callback` when the driver frees the object, after which its host memory may be reused.
  void on_destroy(Callback<> callback) const;
};

/// What can be copied between host and device as bytes.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_const_v<T>;

namespace detail {

/// Throws `UsageError` if `memory` was made with a restriction that `access` lacks.
void check_access(const Memory& memory, Access access);

// Each refuses, in one sentence, an operation that the access in a type forbids.
template <Access A>
constexpr void need_consistent() {
  static_assert(kiln::detail::consistent(A), "give at most one host_ and one device_ restriction");
}
template <Access A>
constexpr void need_host_read() {
  static_assert(kiln::detail::host_reads(A),
                "the host cannot read memory that is host_write_only or host_no_access");
}
template <Access A>
constexpr void need_host_write() {
  static_assert(kiln::detail::host_writes(A),
                "the host cannot write memory that is host_read_only or host_no_access");
}

/// `count * size`, or `OutOfMemoryError` if that overflows.
std::size_t bytes_of(std::size_t count, std::size_t size);

}  // namespace detail
}  // namespace kiln::ocl
