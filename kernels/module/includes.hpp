// Joins a source and the files that it includes into one text, so that a cache key covers them all
// and every driver names the user's file and line.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kiln::detail {

inline constexpr std::size_t max_include_depth = 64;

/// Where included files come from.
class SourceFiles {
 public:
  virtual ~SourceFiles() = default;
  /// One name for the file at `path`, whichever way it was reached; empty if there is no file.
  [[nodiscard]] virtual std::optional<std::string> identify(const std::string& path) const = 0;
  [[nodiscard]] virtual std::string read(const std::string& path) const = 0;
};

/// The file system. Reading throws `UsageError` with the cause.
const SourceFiles& files_on_disk();
/// The files that `kiln_embed_cl` put into the program.
const SourceFiles& files_in_program();

struct RootSource {
  std::string name;  ///< For messages. Quoted includes are looked for beside it first.
  std::string bytes;
  std::vector<std::pair<std::string, std::string>> defines = {};
  std::vector<std::string> include_dirs = {};
  std::string build_options = {};  ///< Their `-D` and `-I` count too.
};

struct JoinedSource {
  std::string text;
  std::vector<std::string> macros;  ///< Every macro that the text may define.
};

/// Conditions are left to the driver, which alone knows its macros: an include that fails under an
/// `#if` becomes an `#error`, and one whose macros depend on an `#if` becomes each file that it may
/// name, under that condition. Any other fault of the text throws `BuildError`, and a bad define or
/// a text past the size limit `UsageError`.
JoinedSource join_includes(const RootSource& root, const SourceFiles& files);

}  // namespace kiln::detail
