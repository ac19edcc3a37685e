// The macros and folders among the options for a driver's compiler.
#pragma once

#include <string>
#include <vector>

namespace kiln::detail {

struct PreprocessorOptions {
  /// Reads `-D` and `-I`, with or without a space after them. Double quotes hold spaces.
  explicit PreprocessorOptions(const std::string& build_options);

  std::vector<std::string> defines;  ///< Each as the operand of a `#define`.
  std::vector<std::string> folders;
};

}  // namespace kiln::detail
