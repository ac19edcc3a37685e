// Keeps the list of drivers whole for child processes.
#pragma once

#include <cstdlib>
#include <string>

#include "tests/support/environment.hpp"

namespace kiln::test {

/// Read before `main`, and so before any loader.
inline const std::string driver_list = [] {
  const char* const list = std::getenv("OCL_ICD_FILENAMES");
  return list != nullptr ? list : "";
}();

/// Some ICD loaders split `OCL_ICD_FILENAMES` in place, which leaves children only its first
/// driver.
inline void restore_driver_list() {
  const char* const now = std::getenv("OCL_ICD_FILENAMES");
  if (now != nullptr && *now != '\0') set_environment("OCL_ICD_FILENAMES", driver_list);
}

}  // namespace kiln::test
