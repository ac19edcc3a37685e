// Reads and checks the environment variables.
#include "runtime/exec/settings.hpp"

#include <fmt/core.h>

#include <charconv>

#include <kiln/core/error.hpp>

#include "core/system.hpp"

namespace kiln::detail {
namespace {

namespace fs = std::filesystem;

using os::environment;

fs::path absolute_or_empty(std::string_view text) {
  std::error_code error;
  return text.empty() ? fs::path() : fs::absolute(os::path_from(text), error);
}

fs::path cache_dir() {
  const std::string chosen = environment("KILN_CACHE_DIR");
  if (chosen == "off") return {};
  if (!chosen.empty()) return absolute_or_empty(chosen);
  const fs::path base = os::cache_home();
  return base.empty() ? base : base / "kiln";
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
  const std::string text = environment("KILN_SPECIALISE");
  if (text.empty() || text == "hot") return Specialise::hot;
  if (text == "off") return Specialise::off;
  if (text == "always") return Specialise::always;
  throw UsageError(fmt::format("KILN_SPECIALISE is \"{}\", but must be hot, off or always.", text));
}

}  // namespace

Settings read_settings() {
  Settings settings;
  settings.cache_dir = cache_dir();
  if (const std::string size = environment("KILN_CACHE_MIB"); !size.empty()) {
    settings.cache_bytes = cache_bytes(size);
  }

  const std::string check = environment("KILN_CHECK");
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
    if (!error) error = os::check_writable(settings.dump_dir);
    if (error) {
      throw UsageError(fmt::format(
          "KILN_DUMP is \"{}\", but must name a folder that can be made and written: {}.",
          environment("KILN_DUMP"), error.message()));
    }
  }
  return settings;
}

}  // namespace kiln::detail
