// The file that KILN_TRACE names, in the JSON trace format that Perfetto opens.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

#include <kiln/core/call_site.hpp>

namespace kiln::detail {

/// What a piece of work is, for timelines and profiles.
struct Activity {
  enum class Kind : std::uint8_t { kernel, transfer, build };

  Kind kind;
  std::string_view name;
  CallSite site = CallSite::unknown();
  std::size_t bytes = 0;
};

/// "main.cpp:12", or nothing if the site is unknown.
std::string short_name(const CallSite& site);

/// Nanoseconds on the host's steady clock.
inline std::int64_t host_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Any thread may write to it. A failed write loses the slice, and is no error.
class Timeline {
 public:
  /// The one timeline of the process that writes to `file`; it is never destroyed. Throws
  /// `UsageError` if the file cannot be written.
  static Timeline& open(const std::filesystem::path& file);

  /// A new row for slices that do not overlap.
  int add_track(std::string_view name);
  /// The row of the calling thread.
  int thread_track();

  void add_slice(int track, const Activity& activity, std::int64_t start, std::int64_t duration);

  /// Leaves a complete JSON document on disk. Later slices extend it.
  void flush();

 private:
  explicit Timeline(std::FILE* file);
  void write(const std::string& event);

  std::mutex mutex_;
  std::FILE* file_;
  const std::int64_t origin_ = host_time();
  int tracks_ = 0;
  bool closed_ = false;  ///< Whether the file ends in its closing bracket.
};

}  // namespace kiln::detail
