// What the tests of the disk cache share.
#pragma once

#include "runtime/exec/disk_cache.hpp"

namespace kiln::test {

namespace fs = std::filesystem;
using detail::CacheEntry;
using detail::digest_of;
using detail::DiskCache;

inline constexpr std::uint64_t roomy = 1 << 20;

inline CacheEntry sample_entry(std::size_t bytes = 1000) {
  std::string binary(bytes, '\n');
  for (std::size_t i = 1; i < bytes; ++i) binary[i] = static_cast<char>(i * 7);
  return {binary,
          {{"k", true, {{"größe", "float*", 0x119B, 0x11A3, 1}}}, {"bare", false, {{}, {}}}}};
}

inline std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

inline void make_older(const fs::path& file, std::chrono::minutes age) {
  fs::last_write_time(file, fs::file_time_type::clock::now() - age);
}

}  // namespace kiln::test
