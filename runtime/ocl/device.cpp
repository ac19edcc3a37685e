// Finds, describes and splits devices.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

constexpr std::pair<DeviceType, const char*> device_kinds[] = {
    {DeviceType::gpu, "GPU"},
    {DeviceType::cpu, "CPU"},
    {DeviceType::accelerator, "accelerator"},
    {DeviceType::custom, "custom"},
    {DeviceType::platform_default, "default"}};

std::vector<Device> partition(const Device& device, const char* scheme,
                              std::vector<cl_device_partition_property> properties) {
  device.require(Capability::sub_devices);
  if (std::ranges::count(device.info(device_info::partition_properties), properties[0]) == 0) {
    throw UnsupportedError(
        fmt::format("{} has sub-devices, but not the scheme {}.", to_string(device), scheme));
  }
  properties.push_back(0);
  const auto split = KILN_CL(clCreateSubDevices).about(scheme);
  cl_uint count = 0;
  split(device.native(), properties.data(), 0U, nullptr, &count);
  std::vector<cl_device_id> ids(count);
  split(device.native(), properties.data(), count, ids.data(), nullptr);
  return detail::adopt_all<Device>(ids);
}

}  // namespace

std::string Device::name() const { return info(device_info::name); }
std::string Device::vendor() const { return info(device_info::vendor); }
Platform Device::platform() const { return info(device_info::platform); }
Version Device::version() const { return detail::version_of(native()); }

DeviceType Device::type() const {
  const DeviceType claimed = info(device_info::type);
  for (const auto& [kind, name] : device_kinds) {
    if (has(claimed, kind) && kind != DeviceType::platform_default) return kind;
  }
  return DeviceType::custom;
}

bool Device::has_extension(std::string_view name) const {
  return std::ranges::count(info(device_info::extensions), name) != 0;
}

std::optional<Version> Device::extension_version(std::string_view name) const {
  if (!has_extension(name)) return std::nullopt;
  if (version() >= Version{3, 0}) {
    for (const NamedVersion& extension : info(device_info::extensions_with_version)) {
      if (extension.name == name) return extension.version;
    }
  }
  return Version{};
}

std::vector<Device> Device::partition_equally(unsigned units) const {
  if (units == 0) throw UsageError("A sub-device needs at least one compute unit.");
  return partition(*this, "CL_DEVICE_PARTITION_EQUALLY",
                   {CL_DEVICE_PARTITION_EQUALLY, static_cast<cl_device_partition_property>(units)});
}

std::vector<Device> Device::partition_by_counts(const std::vector<unsigned>& counts) const {
  // A zero would end the list early.
  if (counts.empty() || std::ranges::count(counts, 0U) != 0) {
    throw UsageError("Give at least one sub-device, and each at least one compute unit.");
  }
  std::vector<cl_device_partition_property> properties{CL_DEVICE_PARTITION_BY_COUNTS};
  for (const unsigned count : counts) properties.push_back(count);
  properties.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
  return partition(*this, "CL_DEVICE_PARTITION_BY_COUNTS", std::move(properties));
}

std::vector<Device> Device::partition_by_affinity(AffinityDomain domain) const {
  return partition(*this, "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN",
                   {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, static_cast<std::intptr_t>(domain)});
}

Timestamps Device::timestamps() const {
  require(Capability::timers);
  Timestamps now;
  KILN_CL(clGetDeviceAndHostTimer)(native(), &now.device, &now.host);
  return now;
}

std::uint64_t Device::host_time() const {
  require(Capability::timers);
  cl_ulong now = 0;
  KILN_CL(clGetHostTimer)(native(), &now);
  return now;
}

std::vector<Device> devices(DeviceType type, Capability needed) {
  std::vector<Device> found;
  for (const Platform& platform : platforms()) {
    try {
      for (Device& device : platform.devices(type)) {
        if (device.version() >= Version{1, 2} && device.supports(needed)) {
          found.push_back(std::move(device));
        }
      }
    } catch (const Error&) {
      continue;  // One broken driver must not hide the others.
    }
  }
  return found;
}

std::string to_string(const Device& device) {
  if (!device) return "no device";
  return fmt::format("{} ({}, OpenCL {}, {})", device.name(), to_string(device.type()),
                     to_string(device.version()), device.platform().name());
}

std::string to_string(DeviceType type) {
  if (type == DeviceType::all) return "any";
  std::vector<const char*> names;
  for (const auto& [kind, name] : device_kinds) {
    if (has(type, kind)) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, " or "));
}

std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << to_string(device);
}

}  // namespace kiln::ocl
