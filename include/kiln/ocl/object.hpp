// What all wrapped objects share: the raw handle, queries, equality and hashing.
#pragma once

#include <concepts>

#include <kiln/ocl/info.hpp>
#include <kiln/ocl/status.hpp>

namespace kiln::ocl {

/// A reference to an OpenCL object. Copies name the same object; a default one is empty. Each kind
/// also has the static functions `adopt(raw)`, which takes over the caller's reference, and
/// `retain(raw)`, which adds one.
template <class Raw>
class Object {
 public:
  /// What the C API's handle points to.
  using raw_type = Raw;

  Object() = default;
  explicit Object(Handle<Raw> handle) noexcept : handle_(std::move(handle)) {}

  /// The raw handle, which this object still owns.
  [[nodiscard]] Raw* native() const noexcept { return handle_.get(); }
  /// Gives this object's reference to the caller and leaves it empty.
  [[nodiscard]] Raw* detach() noexcept { return handle_.detach(); }
  explicit operator bool() const noexcept { return native() != nullptr; }

  /// Asks the driver, as in `device.info(device_info::max_compute_units)`.
  template <class T>
  [[nodiscard]] T info(Info<Raw, T> key) const {
    return detail::decode<T>(detail::query(native(), key.id, key.since));
  }

  friend bool operator==(const Object& a, const Object& b) noexcept {
    return a.native() == b.native();
  }

 private:
  Handle<Raw> handle_;
};

namespace detail {

/// The two ways to make a `Wrapper` from a raw handle.
template <class Wrapper, class Raw>
struct FromNative {
  /// Takes over the caller's reference.
  [[nodiscard]] static Wrapper adopt(Raw* raw) { return Wrapper(Handle<Raw>::adopt(raw)); }
  /// Adds a reference; the caller keeps its own.
  [[nodiscard]] static Wrapper retain(Raw* raw) { return Wrapper(Handle<Raw>::retain(raw)); }
};

}  // namespace detail
}  // namespace kiln::ocl

template <class T>
requires std::derived_from<T, kiln::ocl::Object<typename T::raw_type>>
struct std::hash<T> {
  std::size_t operator()(const T& object) const noexcept {
    return reinterpret_cast<std::uintptr_t>(object.native());
  }
};
