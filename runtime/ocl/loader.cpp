// Finds the OpenCL entry points, once.
#include <fmt/core.h>

#include <kiln/ocl/loader.hpp>

#include "core/system.hpp"
#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

struct Loaded {
  detail::Api api;
  LoaderInfo info;
};

#ifdef KILN_LINK_OPENCL
void find_entry_points(Loaded& loaded) {
#define KILN_ENTRY(name) loaded.api.name = &::name;
#include "runtime/ocl/entry_points.inc"
}
#else
void find_entry_points(Loaded& loaded) {
  const kiln::detail::os::OpenClLibrary library;
  loaded.info.problem = library.problem;
  if (!library.problem.empty()) return;
#define KILN_ENTRY(name) loaded.api.name = reinterpret_cast<decltype(&::name)>(library.find(#name));
#include "runtime/ocl/entry_points.inc"
}
#endif

Version version_offered(const detail::Api& api) {
  if (api.clCreateBufferWithProperties != nullptr) return {3, 0};
  if (api.clSetProgramSpecializationConstant != nullptr) return {2, 2};
  if (api.clCloneKernel != nullptr) return {2, 1};
  if (api.clSVMAlloc != nullptr) return {2, 0};
  if (api.clCompileProgram != nullptr) return {1, 2};
  return {1, api.clCreateSubBuffer != nullptr ? 1U : 0U};
}

const Loaded* load() {
  auto* const loaded = new Loaded;  // Never freed: global objects release handles at exit.
  find_entry_points(*loaded);
  LoaderInfo& info = loaded->info;
  if (loaded->api.clGetPlatformIDs == nullptr) {
    if (info.problem.empty()) info.problem = "The OpenCL loader has no clGetPlatformIDs";
    return loaded;
  }
  info.path = kiln::detail::os::library_of(reinterpret_cast<void*>(loaded->api.clGetPlatformIDs));
  info.version = version_offered(loaded->api);
  info.available = info.version >= Version{1, 2};
  if (!info.available) {
    info.problem =
        fmt::format("{} offers OpenCL {}, and Kiln needs 1.2", info.path, to_string(info.version));
    return loaded;
  }
  // Loaders and drivers set themselves up in the first of these calls, and not all of them can do
  // so on two threads at once. Failures are reported when the caller asks the same.
  cl_uint count = 0;
  if (loaded->api.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return loaded;
  std::vector<cl_platform_id> ids(count);
  if (loaded->api.clGetPlatformIDs(count, ids.data(), nullptr) != CL_SUCCESS) return loaded;
  for (cl_platform_id id : ids) {
    loaded->api.clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  }
  return loaded;
}

const Loaded& loaded_once() {
  static const Loaded* const instance = load();
  return *instance;
}

}  // namespace

const LoaderInfo& loader() { return loaded_once().info; }

const detail::Api& detail::api() { return loaded_once().api; }

void detail::throw_missing(const char* call) {
  const LoaderInfo& info = loader();
  if (!info.available) {
    throw UnsupportedError(
        fmt::format("{} needs an OpenCL loader, but there is none: {}.", call, info.problem));
  }
  throw UnsupportedError(fmt::format("{} needs a newer OpenCL loader: {} offers only OpenCL {}.",
                                     call, info.path, to_string(info.version)));
}

}  // namespace kiln::ocl
