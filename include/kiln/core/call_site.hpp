// A place in the user's C++ source.
#pragma once

#include <type_traits>

#include <kiln/core/per_thread.hpp>

namespace kiln::detail {

struct SourceLine {
  const char* file;
  int line;
};

/// The last place that this thread has passed to Kiln, for errors that have none of their own.
KILN_DETAIL_PER_THREAD(SourceLine, latest_line);

/// As a defaulted parameter, `CallSite site = {}` holds the caller's file and line.
struct CallSite {
  constexpr CallSite(const char* file_name = __builtin_FILE(), int line_number = __builtin_LINE())
      : file(file_name), line(line_number) {
    if (!std::is_constant_evaluated() && file != nullptr) latest_line() = {file, line};
  }

  /// For calls that cannot take a defaulted parameter.
  static constexpr CallSite unknown() { return {nullptr, 0}; }

  const char* file;
  int line;
};

}  // namespace kiln::detail
