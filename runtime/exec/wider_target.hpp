// Builds a program for more of a GPU than its OpenCL driver offers.
//
// NVIDIA's binary of a program is PTX text for the plain target of its GPU. Hopper's products of
// four warps, and local memory beyond 48 KiB, need the target sm_90a, which the driver accepts in a
// binary. No specification promises this, so whoever relies on it tests it first.
#pragma once

#include <string>
#include <string_view>

namespace kiln::detail {

/// Whether the OpenCL C has assembly that only the wider target may see.
bool needs_wider_target(std::string_view source);

/// `ptx` for the wider target, with that assembly uncovered. Throws `UnsupportedError` if it is not
/// the text that this expects.
std::string for_wider_target(std::string ptx);

}  // namespace kiln::detail
