// Lets threads and processes take turns, through a file that exists only during a turn.
#pragma once

#include <chrono>
#include <filesystem>

namespace kiln::detail {

/// Waits for the holder before it, and goes on without the lock after `patience` or on any trouble.
/// A holder that dies frees it.
class FileLock {
 public:
  FileLock() = default;
  FileLock(std::filesystem::path path, std::chrono::milliseconds patience);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace kiln::detail
