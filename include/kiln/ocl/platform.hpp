// A platform: one installed driver.
#pragma once

#include <kiln/ocl/device_info.hpp>
#include <kiln/ocl/object.hpp>

namespace kiln::ocl {

/// One installed driver. `platforms()` lists them.
class Platform : public Object<_cl_platform_id>,
                 public detail::FromNative<Platform, _cl_platform_id> {
 public:
  using Object::Object;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string vendor() const;
  [[nodiscard]] Version version() const;
  [[nodiscard]] bool has_extension(std::string_view name) const;

  /// The devices of a type; empty if there is none.
  [[nodiscard]] std::vector<Device> devices(DeviceType type = DeviceType::all) const;

  /// An extension's entry point as a pointer of type `F`, or null.
  template <class F = void*>
  requires std::is_pointer_v<F>
  [[nodiscard]] F extension_function(const char* name) const {
    return reinterpret_cast<F>(extension_address(name));
  }

  /// Lets the driver free its compiler until the next build.
  void unload_compiler() const;

 private:
  void* extension_address(const char* name) const;
};

/// Every platform, in the loader's order. Empty if there is none, or no loader.
std::vector<Platform> platforms();

/// The name and version.
std::string to_string(const Platform& platform);
std::ostream& operator<<(std::ostream& out, const Platform& platform);

}  // namespace kiln::ocl
