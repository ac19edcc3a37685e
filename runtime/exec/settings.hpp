// The environment variables that an executor reads when it is made.
#pragma once

#include <cstdint>
#include <filesystem>

namespace kiln::detail {

/// When generated kernels are built again for the values that they keep getting.
enum class Specialise { off, hot, always };

/// An empty path means that the feature is off.
struct Settings {
  std::filesystem::path cache_dir;
  std::uint64_t cache_bytes = std::uint64_t{256} << 20;
  std::filesystem::path trace_file;
  std::filesystem::path dump_dir;
  bool checked = false;
  Specialise specialise = Specialise::hot;
};

/// Throws `UsageError` for a bad value. Paths come back absolute, so that a later change of the
/// working directory does not move them.
Settings read_settings();

}  // namespace kiln::detail
