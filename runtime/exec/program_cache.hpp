// The programs that an executor holds in memory.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "runtime/exec/digest.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// Forgets the least recently used keys beyond its limits. Its lock is never held during a build.
class ProgramCache {
 public:
  explicit ProgramCache(std::size_t max_keys = 1024, std::size_t max_bytes = std::size_t{64} << 20)
      : max_keys_(max_keys), max_bytes_(max_bytes) {}

  /// The program is null on a miss.
  CachedProgram find(std::string_view key);

  /// The one program with this text and these options, which may still need building.
  std::shared_ptr<BuiltProgram> program_for(ProgramSource source);

  /// Returns what the key now maps to, which is another thread's entry if that came first.
  CachedProgram insert(std::string_view key, CachedProgram found);

 private:
  struct Entry {
    std::string key;
    CachedProgram found;

    [[nodiscard]] std::size_t bytes() const;
  };
  struct Hash {
    std::size_t operator()(std::string_view key) const;
  };

  const std::size_t max_keys_;
  const std::size_t max_bytes_;

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The most recently used first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator, Hash> by_key_;
  std::map<Digest, std::weak_ptr<BuiltProgram>> by_source_;
  std::size_t bytes_ = 0;
};

}  // namespace kiln::detail
