// The choices that kiln-tune measures on a user's device, and the file that keeps them.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <kiln/ocl/device.hpp>

namespace kiln::detail {

/// By name, the measured choices. Whoever uses one ignores it unless it is among its candidates.
using Tuning = std::map<std::string, std::size_t, std::less<>>;

/// The choice of `DeviceTraits::lanes` on a CPU.
inline constexpr std::string_view lanes_choice = "lanes";
inline constexpr std::array<std::size_t, 4> lanes_candidates = {1, 4, 8, 16};

/// Where the choices for this device and driver are kept, below the cache's folder.
std::filesystem::path tuning_path(const std::filesystem::path& cache_dir,
                                  const ocl::Device& device);

/// Never fails: what is missing or damaged is left out.
Tuning load_tuning(const std::filesystem::path& file);

/// Replaces the file atomically. Throws `UsageError` if it cannot.
void save_tuning(const std::filesystem::path& file, const Tuning& tuning,
                 const ocl::Device& device);

}  // namespace kiln::detail
