// A place in the user's C++ source.
#pragma once

namespace kiln::detail {

/// As a defaulted parameter, `CallSite site = {}` holds the caller's file and line.
struct CallSite {
  constexpr CallSite(const char* file_name = __builtin_FILE(), int line_number = __builtin_LINE())
      : file(file_name), line(line_number) {}

  /// For calls that cannot take a defaulted parameter.
  static constexpr CallSite unknown() { return {nullptr, 0}; }

  const char* file;
  int line;
};

}  // namespace kiln::detail
