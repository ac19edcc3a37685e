// Changes the environment of the process.
#pragma once

#include <cstdlib>
#include <string>

#include "core/system.hpp"

namespace kiln::test {

/// An empty value removes the variable on Windows, and Kiln takes it as unset everywhere.
inline void set_environment(const char* name, const std::string& value) {
#ifdef _WIN32
  ::_wputenv_s(detail::os::path_from(name).c_str(), detail::os::path_from(value).c_str());
#else
  ::setenv(name, value.c_str(), 1);
#endif
}

inline void unset_environment(const char* name) {
#ifdef _WIN32
  set_environment(name, "");
#else
  ::unsetenv(name);
#endif
}

inline bool under_wine() { return !detail::os::environment("WINECONFIGDIR").empty(); }

}  // namespace kiln::test
