// Makes contexts.
#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

using Reporter = Callback<std::string_view>;

void CL_CALLBACK report_error(const char* text, const void*, std::size_t, void* reporter) {
  (*static_cast<const Reporter*>(reporter))(text != nullptr ? text : "");
}

/// Keeps `reporter` for as long as the driver may call it.
void keep_with(const Context& context, const std::shared_ptr<Reporter>& reporter) {
  try {
    context.on_destroy([reporter] {});
  } catch (const Error&) {
    static std::mutex mutex;
    static auto& for_ever = *new std::vector<std::shared_ptr<Reporter>>;
    const std::lock_guard lock(mutex);
    for_ever.push_back(reporter);
  }
}

template <class Function, class... Devices>
Context make_context(detail::Entry<Function> entry, const Platform& platform,
                     const ContextOptions& options, Devices... devices) {
  Properties properties = options.properties;
  if (options.interop_user_sync) properties.emplace_back(CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE);
  const auto list = detail::context_properties(platform, std::move(properties));

  const auto reporter = options.on_error ? std::make_shared<Reporter>(options.on_error) : nullptr;
  Context context(
      entry.create(list.data(), devices..., reporter ? report_error : nullptr, reporter.get()));
  if (reporter) keep_with(context, reporter);
  return context;
}

Context context_over(const std::vector<Device>& devices, const ContextOptions& options) {
  if (devices.empty()) throw UsageError("A context needs at least one device.");
  const Platform platform = devices[0].platform();
  const bool shares_with_gl = std::ranges::count(options.properties, CL_GL_CONTEXT_KHR,
                                                 &Properties::value_type::first) != 0;
  for (const Device& device : devices) {
    if (shares_with_gl) device.require(Capability::gl_sharing);
    if (device.platform() == platform) continue;
    throw UsageError(fmt::format("{} and {} belong to different platforms. Give each a context.",
                                 to_string(devices[0]), to_string(device)));
  }
  const auto ids = detail::natives(devices);
  return make_context(KILN_CL(clCreateContext), platform, options, detail::count_of(ids),
                      ids.data());
}

Context context_of_type(const Platform& platform, DeviceType type, const ContextOptions& options) {
  if (platform.devices(type).empty()) {
    throw UnsupportedError(
        fmt::format("{} has no device of the type {}.", to_string(platform), to_string(type)));
  }
  return make_context(KILN_CL(clCreateContextFromType), platform, options,
                      static_cast<cl_device_type>(type));
}

Platform first_platform_with(DeviceType type) {
  const std::vector<Device> found = devices(type);
  if (!found.empty()) return found[0].platform();
  throw UnsupportedError(fmt::format(
      "No platform has a device of the type {}. kiln-info lists what there is.", to_string(type)));
}

}  // namespace

std::vector<cl_context_properties> detail::context_properties(const Platform& platform,
                                                              Properties properties) {
  std::erase_if(properties, [](const auto& pair) { return pair.first == CL_CONTEXT_PLATFORM; });
  properties.emplace_back(CL_CONTEXT_PLATFORM, reinterpret_cast<std::intptr_t>(platform.native()));
  return property_list<cl_context_properties>(properties);
}

Context::Context(const Device& device, const ContextOptions& options)
    : Context(context_over({device}, options)) {}

Context::Context(const std::vector<Device>& devices, const ContextOptions& options)
    : Context(context_over(devices, options)) {}

Context::Context(const Platform& platform, DeviceType type, const ContextOptions& options)
    : Context(context_of_type(platform, type, options)) {}

Context::Context(DeviceType type, const ContextOptions& options)
    : Context(first_platform_with(type), type, options) {}

std::vector<Device> Context::devices() const { return info(context_info::devices); }

void Context::on_destroy(Callback<> callback) const {
  detail::need_version(detail::version_of(native()), {3, 0}, "Context::on_destroy");
  detail::call_on_destroy(KILN_CL(clSetContextDestructorCallback), native(), std::move(callback));
}

}  // namespace kiln::ocl
