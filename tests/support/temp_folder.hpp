// A folder for a test's files.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

#include "core/system.hpp"

namespace kiln::test {

/// A new, empty folder, which is removed with all that it holds.
class TempFolder {
 public:
  TempFolder() {
    do {
      path_ = std::filesystem::temp_directory_path() /
              ("kiln-test-" + std::to_string(std::random_device()()));
    } while (!std::filesystem::create_directory(path_));
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The path of something in the folder, as Kiln's functions take it.
  [[nodiscard]] std::string text(std::string_view name = "") const {
    return detail::os::text_of(name.empty() ? path_ : path_ / detail::os::path_from(name));
  }

  /// Writes a file, with the folders that lead to it, and returns its whole path.
  std::string write(std::string_view name, std::string_view bytes) const {
    const auto file = path_ / detail::os::path_from(name);
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return detail::os::text_of(file);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace kiln::test
