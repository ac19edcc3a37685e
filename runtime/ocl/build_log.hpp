// Makes a compiler's log name the user's files and lines.
#pragma once

#include <string>
#include <string_view>

namespace kiln::ocl::detail {

/// Some compilers ignore `#line`, and report places in the whole text under a name of their own.
/// Returns `log` with each such place replaced by the one that the directives of `text` give.
std::string with_source_lines(std::string_view log, std::string_view text);

}  // namespace kiln::ocl::detail
