// Reads OpenCL C from the file system.
#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include <kiln/core/error.hpp>

#include "core/system.hpp"
#include "kernels/module/includes.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {
namespace {

class DiskFiles : public SourceFiles {
 public:
  [[nodiscard]] std::optional<std::string> identify(const std::string& path) const override {
    std::error_code error;
    const os::Path file = os::path_from(path);
    if (!std::filesystem::is_regular_file(file, error)) return std::nullopt;
    const os::Path canonical = std::filesystem::canonical(file, error);
    return error ? path : os::text_of(canonical);
  }

  [[nodiscard]] std::string read(const std::string& path) const override {
    const auto refuse = [&](std::string_view cause) {
      return UsageError(fmt::format("Cannot read the OpenCL C file '{}': {}.", path, cause));
    };
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(os::path_from(path), error);
    if (error == std::errc::not_supported) throw refuse("it is not a regular file");
    if (error) throw refuse(error.message());
    if (size > max_source_bytes) {
      throw refuse(fmt::format("it has {} bytes, and the limit is {}", size, max_source_bytes));
    }
    std::string bytes(size, '\0');
    std::ifstream file(os::path_from(path), std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
      throw refuse(file.eof() ? "it ended early" : std::generic_category().message(errno));
    }
    return bytes;
  }
};

}  // namespace

const SourceFiles& files_on_disk() {
  // Never destroyed, so that a global's destructor may still make a module.
  static const auto* const files = new DiskFiles;
  return *files;
}

}  // namespace kiln::detail
