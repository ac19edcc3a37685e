// Reads and checks the environment variables.
#include "runtime/exec/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>

#include <kiln/core/error.hpp>

namespace kiln::detail {
namespace {

namespace fs = std::filesystem;

fs::path absolute_or_empty(const fs::path& path) {
  std::error_code error;
  return path.empty() ? path : fs::absolute(path, error);
}

fs::path cache_dir() {
  const std::string_view chosen = environment("KILN_CACHE_DIR");
  if (chosen == "off") return {};
  if (!chosen.empty()) return absolute_or_empty(chosen);
  // The XDG specification says to ignore a relative path.
  if (const fs::path base = environment("XDG_CACHE_HOME"); base.is_absolute()) return base / "kiln";
  if (const fs::path home = environment("HOME"); home.is_absolute()) return home / ".cache/kiln";
  return {};
}

std::uint64_t cache_bytes(std::string_view text) {
  std::uint32_t mebibytes = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, mebibytes);
  if (error != std::errc() || stop != end || mebibytes == 0) {
    throw UsageError(fmt::format(
        "KILN_CACHE_MIB is \"{}\", but must be a whole number from 1 to {}. To turn the disk cache "
        "off, set KILN_CACHE_DIR=off.",
        text, UINT32_MAX));
  }
  return std::uint64_t{mebibytes} << 20;
}

Specialise specialise_setting() {
  const std::string_view text = environment("KILN_SPECIALISE");
  if (text.empty() || text == "hot") return Specialise::hot;
  if (text == "off") return Specialise::off;
  if (text == "always") return Specialise::always;
  throw UsageError(fmt::format("KILN_SPECIALISE is \"{}\", but must be hot, off or always.", text));
}

}  // namespace

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

Settings read_settings() {
  Settings settings;
  settings.cache_dir = cache_dir();
  if (const std::string_view size = environment("KILN_CACHE_MIB"); !size.empty()) {
    settings.cache_bytes = cache_bytes(size);
  }

  const std::string_view check = environment("KILN_CHECK");
  if (!check.empty() && check != "0" && check != "1") {
    throw UsageError(fmt::format("KILN_CHECK is \"{}\", but must be 0 or 1.", check));
  }
  settings.checked = check == "1";
  settings.specialise = specialise_setting();

  settings.trace_file = absolute_or_empty(environment("KILN_TRACE"));
  settings.dump_dir = absolute_or_empty(environment("KILN_DUMP"));
  if (!settings.dump_dir.empty()) {
    std::error_code error;
    fs::create_directories(settings.dump_dir, error);
    if (!error && ::access(settings.dump_dir.c_str(), W_OK) != 0)
      error.assign(errno, std::generic_category());
    if (error) {
      throw UsageError(fmt::format(
          "KILN_DUMP is \"{}\", but must name a folder that can be made and written: {}.",
          environment("KILN_DUMP"), error.message()));
    }
  }
  return settings;
}

}  // namespace kiln::detail
