// Finds a file's include guard, and checks that its conditions pair up.
#include "kernels/module/source_file.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {
namespace {

// The X of "#ifndef X", "#if !defined(X)" or "#if !defined X".
std::string macro_required_absent(const Piece& piece) {
  if (piece.directive == "ifndef") return piece.operand;
  std::string test = piece.operand;
  std::erase_if(test, [](char c) { return c == ' ' || c == '\t' || c == '(' || c == ')'; });
  constexpr std::string_view prefix = "!defined";
  return piece.directive == "if" && test.starts_with(prefix) ? test.substr(prefix.size()) : "";
}

std::string guard_of(const std::vector<Piece>& pieces) {
  std::vector<const Piece*> code;
  for (const Piece& piece : pieces) {
    if (!piece.blank && !is_pragma_once(piece)) code.push_back(&piece);
  }
  if (code.size() < 3 || code[1]->directive != "define") return {};
  std::string macro = macro_required_absent(*code[0]);
  if (macro.empty() || macro != leading_identifier(code[1]->operand)) return {};

  std::size_t depth = 0;
  for (const Piece* piece : code) {
    if (opens_condition(*piece)) ++depth;
    if (depth == 1 && continues_condition(*piece)) return {};
    if (piece->directive == "endif" && --depth == 0 && piece != code.back()) return {};
  }
  return macro;
}

}  // namespace

SourceFile::SourceFile(std::string file_name, std::string_view bytes)
    : ScannedText(scan_source(bytes)), name(std::move(file_name)) {
  if (!problem.empty()) return;
  std::vector<std::size_t> open_lines;
  for (const Piece& piece : pieces) {
    if (opens_condition(piece)) open_lines.push_back(piece.line);
    if (open_lines.empty() && (continues_condition(piece) || piece.directive == "endif")) {
      problem = "#" + piece.directive + " without #if";
      problem_line = piece.line;
      return;
    }
    if (piece.directive == "endif") open_lines.pop_back();
  }
  if (!open_lines.empty()) {
    problem = "#if without #endif";
    problem_line = open_lines.back();
    return;
  }
  guard = guard_of(pieces);
  once = std::any_of(pieces.begin(), pieces.end(), is_pragma_once);
}

}  // namespace kiln::detail
