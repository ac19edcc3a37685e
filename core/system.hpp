// All that depends on the operating system. system/ has one file for POSIX and one for Windows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace kiln::detail::os {

using Path = std::filesystem::path;

/// Text is UTF-8. On Windows, text that is not valid UTF-8 is taken to be in the process's code
/// page, as `argv` is. Elsewhere a path is its bytes.
Path path_from(std::string_view text);
/// With forward slashes on every system.
std::string text_of(const Path& path);

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// The folder in which the user's programs keep their caches; empty if there is none.
Path cache_home();

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
/// Binary, and closed to child processes. A function that returns none leaves the cause in `errno`.
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_to_read(const Path& path);
File open_to_write(const Path& path);
/// Makes a file for this user alone, unless the name is taken.
File create_private_file(const Path& path);
/// Reads a regular file of this user's own, unless it is longer than `limit`, and sets its time of
/// last change to now. A link is not followed.
std::optional<std::string> read_own_file(const Path& path, std::uint64_t limit);

/// Makes one folder for this user alone, if it can.
void make_private_folder(const Path& folder);
/// Why files cannot be made in the folder, if they cannot.
std::error_code check_writable(const Path& folder);

/// Something of the system's, which is given back with the last copy.
using Held = std::shared_ptr<void>;

/// Takes a lock on a file that exists only as long as that is held. Returns nothing while another
/// has it, and null on any other trouble.
std::optional<Held> try_lock(const Path& path);

/// A second name of a folder, without spaces, which lasts as long as `held`.
struct Alias {
  std::string name;
  Held held;
};
std::optional<Alias> alias_of(const Path& folder);

/// The library that has OpenCL's entry points: the process itself, if it has them, or the loader.
struct OpenClLibrary {
  OpenClLibrary();

  /// Null if it lacks the function.
  [[nodiscard]] void* find(const char* function) const;

  void* handle = nullptr;
  std::string problem;  ///< Empty if it was found.
};
/// The file that holds a function, or nothing.
std::string library_of(const void* function);

std::uint32_t process_id();

/// Has `finish` called as the process exits, while its other threads still run. It may be called
/// twice, and is told whether the statics of other libraries are still whole. Every call must name
/// the same function. The library that holds Kiln is never unloaded afterwards.
void call_at_exit(void (*finish)(bool statics_live));

/// The stack of a thread that is started without asking for a size. It follows `ulimit -s`.
std::size_t default_stack_bytes();
/// The stack of the calling thread.
std::size_t own_stack_bytes();

/// Whether the process may be refused memory that the machine has, as under `ulimit -v`.
bool memory_is_limited();
/// Whether the system would map so many more bytes.
bool can_map(std::size_t bytes);

}  // namespace kiln::detail::os
