// Tells apart the drivers that have quirks or tuning of their own.
#pragma once

#include <cstdio>

#include <kiln/ocl/device.hpp>

namespace kiln::ocl::detail {

enum class Driver { other, nvidia, amd, mesa, pocl, intel_cpu, oclgrind };

inline Driver driver_of(const Device& device) {
  const std::string platform = device.platform().name();
  if (platform == "NVIDIA CUDA") return Driver::nvidia;
  if (platform == "AMD Accelerated Parallel Processing") return Driver::amd;
  if (platform == "rusticl") return Driver::mesa;
  if (platform == "Portable Computing Language") return Driver::pocl;
  if (platform == "Oclgrind") return Driver::oclgrind;
  const bool intel_cpu = platform.starts_with("Intel") && device.type() == DeviceType::cpu;
  return intel_cpu ? Driver::intel_cpu : Driver::other;
}

/// The first two numbers of the driver's own version, or zeros.
inline Version driver_release(const Device& device) {
  Version release = {0, 0};
  // NOLINTNEXTLINE(cert-err34-c): what is no number stays zero.
  std::sscanf(device.info(device_info::driver_version).c_str(), "%u.%u", &release.major,
              &release.minor);
  return release;
}

}  // namespace kiln::ocl::detail
