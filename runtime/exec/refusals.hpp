// The devices on which Kiln's kernels could not build, or would give wrong answers.
#pragma once

#include <string>

#include <kiln/ocl/device.hpp>

namespace kiln::detail {

/// Why Kiln does not use the device, as a clause. Empty if it does.
std::string refusal_of(const ocl::Device& device);

/// The same as a sentence that names the device.
std::string refusal_message(const ocl::Device& device);

}  // namespace kiln::detail
