// Lists platforms and their devices.
#include <fmt/core.h>

#include <algorithm>
#include <kiln/ocl/loader.hpp>
#include <ostream>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

/// Calls clGet...IDs. The status `none` means an empty list.
template <class Wrapper, class Function, class... Args>
std::vector<Wrapper> list_ids(detail::Entry<Function> entry, cl_int none, Args... args) {
  cl_uint count = 0;
  const cl_int status = entry.unchecked(args..., 0U, nullptr, &count);
  if (status == none) return {};
  entry.check(status);
  std::vector<typename Wrapper::raw_type*> ids(count);
  if (count != 0) entry(args..., count, ids.data(), nullptr);
  std::vector<Wrapper> list;
  list.reserve(count);
  for (auto* id : ids) list.push_back(Wrapper::retain(id));
  return list;
}

}  // namespace

std::string Platform::name() const { return info(platform_info::name); }
std::string Platform::vendor() const { return info(platform_info::vendor); }
Version Platform::version() const { return detail::version_of(native()); }

bool Platform::has_extension(std::string_view name) const {
  return std::ranges::count(info(platform_info::extensions), name) != 0;
}

std::vector<Device> Platform::devices(DeviceType type) const {
  // A device of an older driver cannot even be retained.
  detail::need_version(version(), {1, 2}, "Kiln");
  return list_ids<Device>(KILN_CL(clGetDeviceIDs), CL_DEVICE_NOT_FOUND, native(),
                          static_cast<cl_device_type>(type));
}

void* Platform::extension_address(const char* name) const {
  return KILN_CL(clGetExtensionFunctionAddressForPlatform).unchecked(native(), name);
}

void Platform::unload_compiler() const { KILN_CL(clUnloadPlatformCompiler)(native()); }

std::vector<Platform> platforms() {
  if (!loader().available) return {};
  return list_ids<Platform>(KILN_CL(clGetPlatformIDs), CL_PLATFORM_NOT_FOUND_KHR);
}

std::string to_string(const Platform& platform) {
  if (!platform) return "no platform";
  return fmt::format("{} (OpenCL {})", platform.name(), to_string(platform.version()));
}

std::ostream& operator<<(std::ostream& out, const Platform& platform) {
  return out << to_string(platform);
}

}  // namespace kiln::ocl
