// Linear device memory, as bytes or as elements with their access in the type.
#pragma once

#include <span>

#include <kiln/ocl/memory.hpp>

namespace kiln::ocl {

/// A buffer of bytes. Only the driver checks its access.
class RawBuffer : public Memory, public detail::FromNative<RawBuffer, _cl_mem> {
 public:
  RawBuffer() = default;
  explicit RawBuffer(Handle<_cl_mem> handle);
  /// OpenCL has no empty buffer, so `bytes` must be positive. `properties` need OpenCL 3.0.
  RawBuffer(const Context& context, std::size_t bytes, Access access = read_write,
            HostMemory host = {}, const Properties& properties = {});

  [[nodiscard]] std::size_t bytes() const noexcept { return *this ? bytes_ : 0; }

  /// A window on this buffer. `offset` must be a multiple of a device's `mem_base_addr_align` bits.
  /// It has this buffer's restrictions and those of `access`.
  [[nodiscard]] RawBuffer sub_buffer_bytes(std::size_t offset, std::size_t bytes,
                                           Access access = read_write) const;

 private:
  std::size_t bytes_ = 0;
  Memory parent_;
};

/// A buffer of `T`. Transfers that `A` forbids do not compile.
template <Plain T, Access A = read_write>
class Buffer : public RawBuffer {
 public:
  using value_type = T;
  static constexpr Access access = (detail::need_consistent<A>(), A);

  Buffer() = default;
  /// Uninitialised, unless `host` gives the content.
  Buffer(const Context& context, std::size_t size, HostMemory host = {},
         const Properties& properties = {})
      : RawBuffer(context, detail::bytes_of(size, sizeof(T)), access, host, properties) {}
  /// A copy of `values`, which is allowed whatever the host's access.
  Buffer(const Context& context, std::span<const T> values)
      : Buffer(context, values.size(), HostMemory::copy(values.data())) {}
  /// Gives bytes a type. Throws `UsageError` if they have a restriction that `A` lacks.
  explicit Buffer(RawBuffer raw) : RawBuffer(std::move(raw)) {
    detail::check_access(*this, access);
  }

  /// As for any `Object`. Both throw `UsageError` if the memory has a restriction that `A` lacks.
  [[nodiscard]] static Buffer adopt(_cl_mem* raw) { return Buffer(RawBuffer::adopt(raw)); }
  [[nodiscard]] static Buffer retain(_cl_mem* raw) { return Buffer(RawBuffer::retain(raw)); }

  [[nodiscard]] std::size_t size() const noexcept { return bytes() / sizeof(T); }

  /// A window of `count` elements, which may add the restrictions `More`.
  template <Access More = read_write>
  [[nodiscard]] Buffer<T, A | More> sub_buffer(std::size_t first, std::size_t count) const {
    return Buffer<T, A | More>(sub_buffer_bytes(detail::bytes_of(first, sizeof(T)),
                                                detail::bytes_of(count, sizeof(T)), A | More));
  }
};

}  // namespace kiln::ocl
