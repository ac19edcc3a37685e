// Spells defines and folders so that every driver's parser of options reads them alike.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <kiln/core/error.hpp>
#include <kiln/ocl/build_options.hpp>
#include <limits>

#include "core/system.hpp"

namespace kiln::ocl {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

void check_name(std::string_view name) {
  const bool starts_well = !name.empty() && (name[0] < '0' || name[0] > '9');
  if (starts_well && std::ranges::all_of(name, is_word_character)) return;
  throw UsageError(fmt::format("\"{}\" cannot name a macro. Use letters, digits and _.", name));
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) < ' '; });
}

/// Drivers split options at spaces and disagree about quotes, so a space becomes an empty comment.
std::string without_spaces(std::string_view name, std::string_view value) {
  bool safe =
      !has_control_character(value) && value.find_first_of("\"'\\") == std::string_view::npos;
  std::string text;
  bool after_slash = false;
  for (const char c : value) {
    if (c != ' ') {
      safe = safe && !(after_slash && (c == '/' || c == '*'));
      after_slash = c == '/';
      text += c;
    } else if (!after_slash) {
      text += "/**/";
    }
  }
  if (safe) return text;
  throw UsageError(fmt::format(
      "The value of {} holds a quote, a backslash, a comment or a control character, which build "
      "options cannot carry. Put a #define in the source instead.",
      name));
}

}  // namespace

BuildOptions& BuildOptions::add(std::string_view option) {
  if (!text_.empty()) text_ += ' ';
  text_ += option;
  return *this;
}

BuildOptions& BuildOptions::define(std::string_view name) {
  check_name(name);
  return add(fmt::format("-D{}", name));
}

BuildOptions& BuildOptions::define(std::string_view name, std::string_view value) {
  check_name(name);
  return add(fmt::format("-D{}={}", name, without_spaces(name, value)));
}

BuildOptions& BuildOptions::define_real(std::string_view name, double value, bool single) {
  std::string size = fmt::format("{:a}{}", std::abs(value), single ? "f" : "");
  if (!std::isfinite(value)) {
    size = std::isnan(value) ? "NAN" : "INFINITY";
    if (!single) size = fmt::format("((double){})", size);
  }
  return define(name, std::signbit(value) ? fmt::format("(-{})", size) : size);
}

BuildOptions& BuildOptions::define_integer(std::string_view name, std::uint64_t bits,
                                           bool is_unsigned, bool is_long) {
  const char* const width = is_long ? "L" : "";
  if (is_unsigned) return define(name, fmt::format("{}U{}", bits, width));
  const auto value = static_cast<std::int64_t>(bits);
  // The negative of the least value does not fit its type.
  const std::int64_t least =
      is_long ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int32_t>::min();
  if (value == least) return define(name, fmt::format("({}{}-1)", value + 1, width));
  return define(
      name, value < 0 ? fmt::format("({}{})", value, width) : fmt::format("{}{}", value, width));
}

BuildOptions& BuildOptions::include_dir(const std::string& folder) {
  const std::string path = kiln::detail::os::text_of(kiln::detail::os::path_from(folder));
  if (path.empty() || has_control_character(path) ||
      path.find_first_of("\"\\") != std::string::npos) {
    throw UsageError(fmt::format(
        "Build options cannot carry the folder \"{}\". It must not be empty, nor hold a quote, a "
        "backslash or a control character.",
        path));
  }
  const bool plain = path.find_first_of(" '") == std::string::npos;
  return add(plain ? fmt::format("-I {}", path) : fmt::format("-I \"{}\"", path));
}

BuildOptions& BuildOptions::standard(Version version) {
  return add(fmt::format("-cl-std=CL{}.{}", version.major, version.minor));
}

}  // namespace kiln::ocl
