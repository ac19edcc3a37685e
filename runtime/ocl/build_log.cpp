// Follows a text's #line directives on behalf of the compilers that ignore them.
#include "runtime/ocl/build_log.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

namespace kiln::ocl::detail {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  const std::string_view line = text.substr(0, end == text.npos ? end : end + 1);
  text.remove_prefix(line.size());
  return line;
}

// Takes `prefix` and the number after it off the front of `text`, if they are there.
std::optional<std::size_t> take_number(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return std::nullopt;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin() + prefix.size(), text.end(), number);
  if (error != std::errc()) return std::nullopt;
  text = {end, text.end()};
  return number;
}

// "file:line" for a line of the whole text, which is called `file` until a directive renames it.
std::string place_of(std::size_t wanted, std::string_view text, std::string_view file) {
  std::size_t number = 1;
  for (std::size_t at = 1; at < wanted && !text.empty(); ++at) {
    std::string_view line = take_line(text);
    const std::optional<std::size_t> next = take_number(line, "#line ");
    number = next.value_or(number + 1);
    const std::size_t open = next ? line.find('"') : line.npos;
    if (open != line.npos) file = line.substr(open + 1, line.rfind('"') - open - 1);
  }
  return fmt::format("{}:{}", file, number);
}

}  // namespace

std::string with_source_lines(std::string_view log, std::string_view text) {
  // What Oclgrind and NVIDIA's driver call the text. A user's file may have the first name too.
  const bool users_input = text.find(" \"input.cl\"\n") != text.npos;
  std::string result;
  while (!log.empty()) {
    std::string_view line = take_line(log);
    for (const std::string_view name : {"input.cl", "<kernel>"}) {
      if (name == "input.cl" && users_input) continue;
      if (const auto number = take_number(line, fmt::format("{}:", name))) {
        result += place_of(*number, text, name);
      }
    }
    result += line;
  }
  return result;
}

}  // namespace kiln::ocl::detail
