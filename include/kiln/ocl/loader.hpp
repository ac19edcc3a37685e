// The OpenCL loader, which is opened on first use.
#pragma once

#include <string>

#include <kiln/ocl/info.hpp>

namespace kiln::ocl {

/// What `loader()` found.
struct LoaderInfo {
  bool available = false;
  /// The newest OpenCL whose entry points the loader has. Drivers may offer less.
  Version version;
  std::string path;     ///< The library that answers.
  std::string problem;  ///< Why none is available.
};

/// Uses the OpenCL entry points that the process already has, else opens the system's loader. Any
/// number of threads may be the first.
const LoaderInfo& loader();

}  // namespace kiln::ocl
