// A context: the devices that share a set of memory objects and programs.
#pragma once

#include <kiln/ocl/callback.hpp>
#include <kiln/ocl/device.hpp>
#include <kiln/ocl/object_info.hpp>

namespace kiln::ocl {

/// Keys and values, as the C API's property lists hold them.
using Properties = std::vector<std::pair<std::intptr_t, std::intptr_t>>;

/// What a context takes besides its devices.
struct ContextOptions {
  /// Receives the driver's reports of errors. Before OpenCL 3.0 it is kept until the program ends.
  Callback<std::string_view> on_error = {};
  /// Whether the program itself orders OpenCL's work with that of another API.
  bool interop_user_sync = false;
  /// Further properties, such as those of `gl::properties`.
  Properties properties = {};
};

/// The devices that share a set of memory objects, programs and events.
class Context : public Object<_cl_context>, public detail::FromNative<Context, _cl_context> {
 public:
  using Object::Object;
  explicit Context(const Device& device, const ContextOptions& options = {});
  /// The devices must belong to one platform.
  explicit Context(const std::vector<Device>& devices, const ContextOptions& options = {});
  /// Over all of the platform's devices of a type.
  Context(const Platform& platform, DeviceType type, const ContextOptions& options = {});
  /// The same on the first platform that has such a device.
  explicit Context(DeviceType type, const ContextOptions& options = {});

  [[nodiscard]] std::vector<Device> devices() const;

  /// Calls `callback` when the driver destroys the context. Needs OpenCL 3.0.
  void on_destroy(Callback<> callback) const;
};

}  // namespace kiln::ocl
