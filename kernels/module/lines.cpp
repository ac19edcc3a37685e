// Cuts OpenCL C into lines as the preprocessor sees them, and picks out the directives.
#include "kernels/module/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kiln::detail {
namespace {

constexpr std::string_view blanks = " \t\f\v";

std::string with_unix_line_ends(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() + 1);
  char before = 0;
  for (const char c : bytes) {
    if (c != '\n' || before != '\r') text += c == '\r' ? '\n' : c;
    before = c;
  }
  if (!text.empty() && text.back() != '\n') text += '\n';
  // A last line that ends in a backslash must not be joined to the next file's first.
  if (trimmed(std::string_view(text).substr(0, text.size() - 1)).ends_with('\\')) text += '\n';
  return text;
}

class LineReader {
 public:
  /// Turns the no-break spaces of code that was copied from a web page into plain ones, in `text`.
  explicit LineReader(std::string& text) : text_(text) {}

  [[nodiscard]] bool done() const { return position_ == text_.size(); }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  /// Where a comment that never ends began, or zero.
  [[nodiscard]] std::size_t open_comment() const { return open_comment_; }

  /// The next line with its continuations, each comment replaced by a space.
  std::string read() {
    std::string code;
    for (char c = 0; (c = take()) != '\n';) {
      if (c == '/' && peek() == '/') {
        while (peek() != '\n') take();
      } else if (c == '/' && peek() == '*') {
        skip_comment();
        code += ' ';
      } else if (c == '\xC2' && text_[position_] == '\xA0') {
        text_[position_ - 1] = text_[position_] = ' ';
      } else {
        code += c;
        if (c == '"' || c == '\'') read_literal(c, code);
      }
    }
    return code;
  }

 private:
  char peek() {
    while (!done() && text_[position_] == '\\') {
      const std::size_t next = text_.find_first_not_of(blanks, position_ + 1);
      if (text_[next] != '\n') break;
      position_ = next + 1;
      ++line_;
    }
    return done() ? '\n' : text_[position_];
  }

  char take() {
    const char c = peek();
    if (done()) return c;
    ++position_;
    if (c == '\n') ++line_;
    return c;
  }

  void skip_comment() {
    const std::size_t start = line_;
    take();
    while (!done()) {
      if (take() == '*' && peek() == '/') {
        take();
        return;
      }
    }
    open_comment_ = start;
  }

  // A literal that is not closed, as in "#error don't", ends with its line.
  void read_literal(char quote, std::string& code) {
    while (peek() != '\n') {
      code += take();
      if (code.back() == quote) return;
      if (code.back() == '\\' && peek() != '\n') code += take();
    }
  }

  std::string& text_;
  std::size_t position_ = 0;
  std::size_t line_ = 1;
  std::size_t open_comment_ = 0;
};

Piece read_piece(LineReader& reader) {
  Piece piece;
  piece.first = reader.position();
  piece.line = reader.line();
  const std::string line = reader.read();
  piece.size = reader.position() - piece.first;
  piece.next_line = reader.line();

  std::string_view code = trimmed(line);
  piece.blank = code.empty();
  if (code.starts_with('#') || code.starts_with("%:")) {
    code = trimmed(code.substr(code.front() == '#' ? 1 : 2));
    piece.directive = leading_identifier(code);
    piece.operand = trimmed(code.substr(piece.directive.size()));
  }
  return piece;
}

}  // namespace

ScannedText scan_source(std::string_view bytes) {
  ScannedText scanned;
  if (bytes.find('\0') != std::string_view::npos) {
    scanned.problem = "this is UTF-16 or binary data, as it holds NUL bytes; save it as UTF-8";
    return scanned;
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  scanned.text = with_unix_line_ends(bytes);

  LineReader reader(scanned.text);
  while (!reader.done()) {
    Piece piece = read_piece(reader);
    Piece* const last = scanned.pieces.empty() ? nullptr : &scanned.pieces.back();
    if (last != nullptr && last->directive.empty() && piece.directive.empty()) {
      last->size += piece.size;
      last->next_line = piece.next_line;
      last->blank = last->blank && piece.blank;
    } else {
      scanned.pieces.push_back(std::move(piece));
    }
  }
  if (reader.open_comment() != 0) {
    scanned.problem = "this comment never ends";
    scanned.problem_line = reader.open_comment();
  }
  return scanned;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view leading_identifier(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (!text.empty() && is_digit(text.front())) return {};
  const auto* const end = std::find_if_not(text.begin(), text.end(), [&](char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
  return {text.begin(), end};
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // Two question marks could start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return literal + '"';
}

std::string line_directive(std::size_t line, std::string_view file) {
  return fmt::format("#line {} {}\n", line, string_literal(file));
}

}  // namespace kiln::detail
