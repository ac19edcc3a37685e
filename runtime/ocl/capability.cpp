// Decides which optional features a device has, and refuses those that it lacks.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

namespace key = device_info;

bool at_least(const Device& device, Version version) { return device.version() >= version; }

bool has_svm(const Device& device, SvmCapabilities level) {
  return at_least(device, {2, 0}) && has(device.info(key::svm_capabilities), level);
}

struct Feature {
  Capability capability;
  const char* name;
  const char* needs;
  bool (*present)(const Device&);
};

constexpr Feature features[] = {
    {Capability::fp64, "fp64", "cl_khr_fp64",
     [](const Device& d) { return d.has_extension("cl_khr_fp64"); }},
    {Capability::fp16, "fp16", "cl_khr_fp16",
     [](const Device& d) { return d.has_extension("cl_khr_fp16"); }},
    {Capability::images, "images", "CL_DEVICE_IMAGE_SUPPORT",
     [](const Device& d) { return d.info(key::image_support); }},
    {Capability::svm, "svm", "OpenCL 2.0 and CL_DEVICE_SVM_COARSE_GRAIN_BUFFER",
     [](const Device& d) { return has_svm(d, SvmCapabilities::coarse_grain_buffer); }},
    {Capability::fine_grain_svm, "fine_grain_svm", "OpenCL 2.0 and CL_DEVICE_SVM_FINE_GRAIN_BUFFER",
     [](const Device& d) { return has_svm(d, SvmCapabilities::fine_grain_buffer); }},
    {Capability::system_svm, "system_svm", "OpenCL 2.0 and CL_DEVICE_SVM_FINE_GRAIN_SYSTEM",
     [](const Device& d) { return has_svm(d, SvmCapabilities::fine_grain_system); }},
    {Capability::pipes, "pipes", "OpenCL 2.x, or 3.0 and CL_DEVICE_PIPE_SUPPORT",
     [](const Device& d) {
       return at_least(d, {3, 0}) ? d.info(key::pipe_support) : at_least(d, {2, 0});
     }},
    {Capability::sub_groups, "sub_groups", "OpenCL 2.1 and CL_DEVICE_MAX_NUM_SUB_GROUPS above 0",
     [](const Device& d) {
       return at_least(d, {2, 1}) && d.info(key::max_num_sub_groups) > 0;
     }},
    {Capability::spirv, "spirv", "OpenCL 2.1 and SPIR-V in CL_DEVICE_IL_VERSION",
     [](const Device& d) {
       const auto is_spirv = [](const std::string& il) { return il.starts_with("SPIR-V"); };
       return at_least(d, {2, 1}) && std::ranges::any_of(d.info(key::il_version), is_spirv);
     }},
    {Capability::native_kernels, "native_kernels", "CL_EXEC_NATIVE_KERNEL",
     [](const Device& d) {
       return has(d.info(key::execution_capabilities), ExecCapabilities::native_kernel);
     }},
    {Capability::out_of_order, "out_of_order", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
     [](const Device& d) {
       return has(d.info(key::queue_on_host_properties), QueueFlags::out_of_order);
     }},
    {Capability::device_queues, "device_queues",
     "OpenCL 2.0 and CL_DEVICE_MAX_ON_DEVICE_QUEUES above 0",
     [](const Device& d) {
       return at_least(d, {2, 0}) && d.info(key::max_on_device_queues) > 0;
     }},
    {Capability::sub_devices, "sub_devices", "CL_DEVICE_PARTITION_MAX_SUB_DEVICES above 1",
     [](const Device& d) { return d.info(key::partition_max_sub_devices) > 1; }},
    {Capability::timers, "timers", "OpenCL 2.1 and CL_PLATFORM_HOST_TIMER_RESOLUTION above 0",
     [](const Device& d) {
       return at_least(d, {2, 1}) && d.platform().info(platform_info::host_timer_resolution) > 0;
     }},
    {Capability::command_buffers, "command_buffers", "cl_khr_command_buffer",
     [](const Device& d) { return d.has_extension("cl_khr_command_buffer"); }},
    {Capability::gl_sharing, "gl_sharing", "cl_khr_gl_sharing",
     [](const Device& d) { return d.has_extension("cl_khr_gl_sharing"); }},
};

bool is_present(const Feature& feature, const Device& device) {
  try {
    return feature.present(device);
  } catch (const ClError& error) {
    // Some drivers do not know the queries of a feature that they lack.
    if (error.status() == CL_INVALID_VALUE) return false;
    throw;
  }
}

const Feature* first_missing(const Device& device, Capability needed) {
  for (const Feature& feature : features) {
    if (has(needed, feature.capability) && !is_present(feature, device)) return &feature;
  }
  return nullptr;
}

}  // namespace

Capability Device::capabilities() const {
  Capability found = Capability::none;
  for (const Feature& feature : features) {
    if (is_present(feature, *this)) found = found | feature.capability;
  }
  return found;
}

bool Device::supports(Capability needed) const { return first_missing(*this, needed) == nullptr; }

void Device::require(Capability needed) const {
  const Feature* const missing = first_missing(*this, needed);
  if (missing == nullptr) return;
  throw UnsupportedError(fmt::format("{} lacks {}, which needs {}. It has: {}.", to_string(*this),
                                     missing->name, missing->needs, to_string(capabilities())));
}

void detail::need_capability(const Context& context, Capability needed) {
  const std::vector<Device> devices = context.devices();
  for (const Device& device : devices) {
    if (device.supports(needed)) return;
  }
  devices.at(0).require(needed);
}

std::string to_string(Capability capabilities) {
  std::vector<const char*> names;
  for (const Feature& feature : features) {
    if (has(capabilities, feature.capability)) names.push_back(feature.name);
  }
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

}  // namespace kiln::ocl
