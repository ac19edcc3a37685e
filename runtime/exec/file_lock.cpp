// Waits for a file lock.
#include "runtime/exec/file_lock.hpp"

#include <thread>

namespace kiln::detail {

FileLock::FileLock(const std::filesystem::path& path, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!(held_ = os::try_lock(path)) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  // The holder has stopped. Without its file, those that come later do not wait for it too.
  std::error_code kept;
  if (!held_) std::filesystem::remove(path, kept);
}

}  // namespace kiln::detail
