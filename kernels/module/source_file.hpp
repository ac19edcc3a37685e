// What a single file of OpenCL C says about how it may be included.
#pragma once

#include <string>
#include <string_view>

#include "kernels/module/lines.hpp"

namespace kiln::detail {

struct SourceFile : ScannedText {
  /// Also sets `problem` if the file's conditions do not pair up.
  SourceFile(std::string file_name, std::string_view bytes);

  std::string name;
  bool once = false;  ///< Whether it holds `#pragma once`.
  std::string guard;  ///< The macro of an include guard around all of it, if it has one.
};

inline bool opens_condition(const Piece& piece) {
  return piece.directive == "if" || piece.directive == "ifdef" || piece.directive == "ifndef";
}

inline bool continues_condition(const Piece& piece) {
  return piece.directive == "else" || piece.directive.starts_with("elif");
}

inline bool is_include(const Piece& piece) {
  return piece.directive == "include" || piece.directive == "include_next" ||
         piece.directive == "import";
}

inline bool is_pragma_once(const Piece& piece) {
  return piece.directive == "pragma" && piece.operand == "once";
}

}  // namespace kiln::detail
