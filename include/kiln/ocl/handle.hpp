// Ownership of OpenCL objects. No header of Kiln includes <CL/cl.h>: `_cl_mem*` is `cl_mem`, and so
// on, whichever version of the API the program asks for.
#pragma once

#include <utility>

struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_mem;
struct _cl_sampler;
struct _cl_program;
struct _cl_kernel;
struct _cl_event;

namespace kiln::ocl {

namespace detail {
/// Defined for each of the types above. Only retaining can throw.
template <class Raw>
void retain(Raw* raw);
template <class Raw>
void release(Raw* raw) noexcept;
}  // namespace detail

/// One reference to an OpenCL object, or none. A copy retains and destruction releases. Intel's
/// driver forgets a handle with its last reference, even while other objects depend on it, so some
/// wrappers also hold one to what they were made from.
template <class Raw>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle& other) : Handle(retain(other.raw_)) {}
  Handle(Handle&& other) noexcept : raw_(other.detach()) {}
  // Not one operator by value: g++ would take an owner's copy assignment for noexcept.
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(raw_, taken.raw_);
    return *this;
  }
  ~Handle() {
    if (raw_ != nullptr) detail::release(raw_);
  }

  /// Takes over the caller's reference.
  [[nodiscard]] static Handle adopt(Raw* raw) noexcept {
    Handle handle;
    handle.raw_ = raw;
    return handle;
  }
  /// Adds a reference; the caller keeps its own.
  [[nodiscard]] static Handle retain(Raw* raw) {
    if (raw != nullptr) detail::retain(raw);
    return adopt(raw);
  }

  [[nodiscard]] Raw* get() const noexcept { return raw_; }
  /// Gives the reference to the caller.
  [[nodiscard]] Raw* detach() noexcept { return std::exchange(raw_, nullptr); }

 private:
  Raw* raw_ = nullptr;
};

}  // namespace kiln::ocl
