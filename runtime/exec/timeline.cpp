// Streams trace events to a file, so that a long-lived process holds none of them in memory.
#include "runtime/exec/timeline.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <map>
#include <nlohmann/json.hpp>

#include <kiln/core/error.hpp>

#include "core/system.hpp"

namespace kiln::detail {
namespace {

using nlohmann::json;

constexpr std::string_view closing = "\n]\n";

// A file name need not be UTF-8, but JSON must.
std::string text_of(const json& event) {
  return event.dump(-1, ' ', false, json::error_handler_t::replace);
}

json name_event(const char* what, int track, std::string_view name) {
  return {{"ph", "M"},
          {"name", what},
          {"pid", os::process_id()},
          {"tid", track},
          {"args", {{"name", name}}}};
}

}  // namespace

std::string short_name(const CallSite& site) {
  if (site.file == nullptr) return {};
  return fmt::format("{}:{}", os::text_of(os::path_from(site.file).filename()), site.line);
}

Timeline& Timeline::open(const std::filesystem::path& file) {
  static std::mutex mutex;
  static auto& timelines = *new std::map<std::filesystem::path, Timeline*>;
  const std::lock_guard lock(mutex);
  Timeline*& timeline = timelines[file];
  if (timeline == nullptr) {
    std::FILE* const stream = os::open_to_write(file).release();
    if (stream == nullptr) {
      throw UsageError(
          fmt::format("KILN_TRACE is \"{}\", but must name a file that can be written: {}.",
                      os::text_of(file), std::generic_category().message(errno)));
    }
    timeline = new Timeline(stream);
  }
  return *timeline;
}

Timeline::Timeline(std::FILE* file) : file_(file) {
  std::fputs(("[\n" + text_of(name_event("process_name", 0, "Kiln"))).c_str(), file_);
}

void Timeline::write(const std::string& event) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(closed_, false))
    std::fseek(file_, -static_cast<long>(closing.size()), SEEK_CUR);
  std::fputs(",\n", file_);
  std::fputs(event.c_str(), file_);
}

void Timeline::flush() {
  const std::lock_guard lock(mutex_);
  // A pipe cannot take the bracket back, and the format allows it to be left out.
  if (!closed_ && std::ftell(file_) >= 0) {
    std::fwrite(closing.data(), 1, closing.size(), file_);
    closed_ = true;
  }
  std::fflush(file_);
}

int Timeline::add_track(std::string_view name) {
  const int track = [&] {
    const std::lock_guard lock(mutex_);
    return ++tracks_;
  }();
  write(text_of(name_event("thread_name", track, name)));
  return track;
}

int Timeline::thread_track() {
  thread_local const Timeline* owner = nullptr;
  thread_local int track = 0;
  if (std::exchange(owner, this) != this) track = add_track("host thread");
  return track;
}

void Timeline::add_slice(int track, const Activity& activity, std::int64_t start,
                         std::int64_t duration) {
  constexpr const char* categories[] = {"kernel", "transfer", "build"};
  std::string name(activity.name);
  json arguments = json::object();
  if (activity.site.file != nullptr) {
    name += ' ' + short_name(activity.site);
    arguments["file"] = activity.site.file;
    arguments["line"] = activity.site.line;
  }
  if (activity.bytes != 0) arguments["bytes"] = activity.bytes;
  write(text_of({{"ph", "X"},
                 {"name", name},
                 {"cat", categories[static_cast<int>(activity.kind)]},
                 {"pid", os::process_id()},
                 {"tid", track},
                 {"ts", static_cast<double>(start - origin_) / 1e3},
                 {"dur", static_cast<double>(duration) / 1e3},
                 {"args", arguments}}));
}

}  // namespace kiln::detail
