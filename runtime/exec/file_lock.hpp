// Lets threads and processes take turns, through a file that exists only during a turn.
#pragma once

#include <chrono>
#include <filesystem>

#include "core/system.hpp"

namespace kiln::detail {

/// Waits for the holder before it, and goes on without the lock after `patience` or on any trouble.
/// A holder that dies frees it.
class FileLock {
 public:
  FileLock(const std::filesystem::path& path, std::chrono::milliseconds patience);

 private:
  std::optional<os::Held> held_;
};

}  // namespace kiln::detail
