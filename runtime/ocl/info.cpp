// Decodes the answers to queries.
#include <fmt/core.h>

#include <cstring>
#include <kiln/ocl/info.hpp>
#include <ostream>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl {
namespace {

Version unpack_version(cl_version packed) {
  return {CL_VERSION_MAJOR(packed), CL_VERSION_MINOR(packed), CL_VERSION_PATCH(packed)};
}

std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

}  // namespace

std::string to_string(Version version) {
  if (version.patch == 0) return fmt::format("{}.{}", version.major, version.minor);
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

std::ostream& operator<<(std::ostream& out, Version version) { return out << to_string(version); }

namespace detail {

void copy_answer(std::string_view answer, void* target, std::size_t size) {
  answer.copy(static_cast<char*>(target), size);
}

void decode_to(std::string_view answer, bool& value) { value = decode<cl_bool>(answer) != 0; }

void decode_to(std::string_view answer, Version& value) {
  value = unpack_version(decode<cl_version>(answer));
}

void decode_to(std::string_view answer, std::string& value) { value = up_to_nul(answer); }

// Extensions and IL versions are separated by spaces, kernel names by semicolons.
void decode_to(std::string_view answer, std::vector<std::string>& value) {
  for (answer = up_to_nul(answer); !answer.empty();) {
    const std::string_view word = answer.substr(0, answer.find_first_of(" ;"));
    if (!word.empty()) value.emplace_back(word);
    answer.remove_prefix(std::min(word.size() + 1, answer.size()));
  }
}

void decode_to(std::string_view answer, std::vector<NamedVersion>& value) {
  for (const cl_name_version& item : decode<std::vector<cl_name_version>>(answer)) {
    value.push_back(
        {std::string(up_to_nul({item.name, sizeof item.name})), unpack_version(item.version)});
  }
}

}  // namespace detail
}  // namespace kiln::ocl
