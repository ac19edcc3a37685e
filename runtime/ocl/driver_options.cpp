// Adds what Kiln needs to a user's build options, and works around the drivers' parsers.
#include "runtime/ocl/driver_options.hpp"

#include <fmt/core.h>

#include "core/system.hpp"
#include "runtime/ocl/api.hpp"
#include "runtime/ocl/driver.hpp"

namespace kiln::ocl::detail {
namespace {

namespace os = kiln::detail::os;

constexpr std::string_view quoted_folder = "-I \"";

bool has_source(const Program& program) {
  std::size_t size = 0;
  KILN_CL(clGetProgramInfo)(program.native(), CL_PROGRAM_SOURCE, std::size_t{0}, nullptr, &size);
  return size > 1;
}

/// PoCL 3.1 finds no folder that has a space, however it is quoted. PoCL 7 does.
bool loses_spaces(const Device& device) {
  return driver_of(device) == Driver::pocl && driver_release(device).major < 7;
}

}  // namespace

DriverOptions::DriverOptions(const Program& program, const BuildOptions& options, Describe describe)
    : text_(options.str()) {
  if (!has_source(program)) return;
  if (describe == Describe::yes && text_.find("-cl-kernel-arg-info") == std::string::npos)
    text_ = BuildOptions(options).kernel_arg_info().str();
  if (text_.find(quoted_folder) != std::string::npos && loses_spaces(program.devices().at(0)))
    rename_quoted_folders();
}

void DriverOptions::rename_quoted_folders() {
  for (std::size_t at = 0; (at = text_.find(quoted_folder, at)) != std::string::npos; ++at) {
    const std::size_t first = at + quoted_folder.size();
    const std::size_t last = text_.find('"', first);
    if (last == std::string::npos) return;
    auto alias = os::alias_of(os::path_from(text_.substr(first, last - first)));
    if (!alias) continue;
    open_folders_.push_back(std::move(alias->held));
    text_.replace(at, last + 1 - at, fmt::format("-I {}", alias->name));
  }
}

}  // namespace kiln::ocl::detail
