// Cuts OpenCL C into lines as the preprocessor sees them, and picks out the directives.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::detail {

/// A directive, or all the text between two. It covers whole lines.
struct Piece {
  std::size_t first = 0;  ///< Offset in the text.
  std::size_t size = 0;
  std::size_t line = 1;       ///< Of its start.
  std::size_t next_line = 1;  ///< Of what follows it.
  bool blank = true;          ///< Whether it holds only spaces and comments.
  std::string directive;      ///< Such as "include"; empty for other text.
  std::string operand;        ///< What follows that word, trimmed and without comments.
};

struct ScannedText {
  std::string text;  ///< Without a byte-order mark; every line ends in one '\n'.
  std::vector<Piece> pieces;
  std::string problem;  ///< Why this cannot be source text, if it cannot.
  std::size_t problem_line = 1;
};

ScannedText scan_source(std::string_view bytes);

/// `text` without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);

/// The identifier at the start of `text`; empty if there is none.
std::string_view leading_identifier(std::string_view text);

inline bool is_identifier(std::string_view text) {
  return !text.empty() && leading_identifier(text) == text;
}

/// `text` as a string literal that any compiler reads as one token.
std::string string_literal(std::string_view text);

/// Makes the compiler name `file` and `line` for what follows.
std::string line_directive(std::size_t line, std::string_view file);

}  // namespace kiln::detail
