// Tells apart the drivers that have quirks or tuning of their own.
#pragma once

#include <kiln/ocl/device.hpp>

namespace kiln::ocl::detail {

enum class Driver { other, nvidia, pocl, intel_cpu, oclgrind };

inline Driver driver_of(const Device& device) {
  const std::string platform = device.platform().name();
  if (platform == "NVIDIA CUDA") return Driver::nvidia;
  if (platform == "Portable Computing Language") return Driver::pocl;
  if (platform == "Oclgrind") return Driver::oclgrind;
  const bool intel_cpu = platform.starts_with("Intel") && device.type() == DeviceType::cpu;
  return intel_cpu ? Driver::intel_cpu : Driver::other;
}

}  // namespace kiln::ocl::detail
