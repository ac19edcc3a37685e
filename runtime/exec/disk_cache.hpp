// The folder of built programs that processes share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "runtime/exec/cache_entry.hpp"
#include "runtime/exec/file_lock.hpp"

namespace kiln::detail {

/// Safe for any number of threads and processes. Trouble with the folder or a file is never
/// reported: it makes a load miss, or a store do nothing.
class DiskCache {
 public:
  /// An empty `folder` turns the cache off.
  DiskCache(std::filesystem::path folder, std::uint64_t limit_bytes);

  /// Makes the folder if needed, and says whether a store could succeed.
  [[nodiscard]] bool writable() const;

  /// Accepts only a whole entry that no other user could have written.
  [[nodiscard]] std::optional<CacheEntry> load(const Digest& key) const;

  /// Waits while another is making this entry, and makes later ones wait. Look for it again then.
  [[nodiscard]] std::shared_ptr<FileLock> claim(const Digest& key) const;

  /// Writes atomically, then removes the least recently used entries that exceed the limit.
  void store(const Digest& key, const CacheEntry& entry) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const Digest& key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uint64_t limit_bytes_;
};

}  // namespace kiln::detail
