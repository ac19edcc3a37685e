// Whether an argument fits a kernel's parameter.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <kiln/kernels/kernel_argument.hpp>

#include "kernels/module/parameters.hpp"

namespace kiln::detail {

/// Room for a value that had to be converted or padded; `double3` is the largest.
using ConvertedValue = std::array<std::uint64_t, 4>;

/// Why `argument` does not fit `parameter`, with the cure; empty if it fits.
std::string misfit(const KernelParameter& parameter, const KernelArgument& argument);

/// The bytes that the kernel gets for a value that fits. They may lie in `room`.
Argument value_for(const KernelParameter& parameter, const KernelArgument& argument,
                   ConvertedValue& room);

}  // namespace kiln::detail
