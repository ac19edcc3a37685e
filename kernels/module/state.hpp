// What a module holds, whichever device it runs on.
#pragma once

#include <string>
#include <vector>

#include <kiln/core/type.hpp>

namespace kiln::detail {

struct ModuleState {
  std::string name;  ///< The file's path, or "<source>".
  std::string text;  ///< With its exports and includes.
  std::string options;
  std::vector<std::string> macros;   ///< Those that the text may define, sorted.
  std::vector<const Type*> records;  ///< The structs that were exported to it.
  std::string digest;                ///< Of the text, in hexadecimal.
  std::string key;                   ///< In the program cache.
};

/// The module's text, after which every macro is as it was before, so that more can follow.
std::string text_without_macros(const ModuleState& module);

}  // namespace kiln::detail
