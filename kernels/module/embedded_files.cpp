// The files that kiln_embed_cl put into the program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include <kiln/core/error.hpp>
#include <kiln/kernels/embedded_file.hpp>

#include "core/system.hpp"
#include "kernels/module/includes.hpp"

namespace kiln::detail {
namespace {

class EmbeddedFiles : public SourceFiles {
 public:
  void add(const EmbeddedFile* file) {
    const std::scoped_lock lock(mutex_);
    files_.push_back(file);
  }

  void remove(const EmbeddedFile* file) {
    const std::scoped_lock lock(mutex_);
    std::erase(files_, file);
  }

  [[nodiscard]] std::optional<std::string> identify(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    if (contents_of(path).empty()) return std::nullopt;
    return normal(path);
  }

  [[nodiscard]] std::string read(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    const std::set<std::string_view> found = contents_of(path);
    if (found.size() == 1) return std::string(*found.begin());
    if (!found.empty()) {
      throw UsageError(fmt::format(
          "Different files are embedded as '{}'. Give kiln_embed_cl a BASE_DIR that tells them "
          "apart.",
          path));
    }
    std::set<std::string_view> names;
    for (const EmbeddedFile* file : files_) names.insert(file->name());
    throw UsageError(fmt::format(
        "No file is embedded as '{}'. Pass it to kiln_embed_cl in CMake. There are: [{}].", path,
        fmt::join(names, ", ")));
  }

 private:
  static std::string normal(const std::string& path) {
    return os::text_of(os::path_from(path).lexically_normal());
  }

  [[nodiscard]] std::set<std::string_view> contents_of(const std::string& path) const {
    const std::string name = normal(path);
    std::set<std::string_view> contents;
    for (const EmbeddedFile* file : files_) {
      if (file->name() == name) contents.insert(file->bytes());
    }
    return contents;
  }

  mutable std::mutex mutex_;
  std::vector<const EmbeddedFile*> files_;
};

// Never destroyed, since the files are globals of other units.
EmbeddedFiles& embedded_registry() {
  static auto* const files = new EmbeddedFiles;
  return *files;
}

}  // namespace

EmbeddedFile::EmbeddedFile(std::string_view name, std::string_view bytes)
    : name_(name), bytes_(bytes) {
  embedded_registry().add(this);
}

EmbeddedFile::~EmbeddedFile() { embedded_registry().remove(this); }

const SourceFiles& files_in_program() { return embedded_registry(); }

}  // namespace kiln::detail
