// Joins a source and the files that it includes into one text.
#include "algorithms/module/includes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include <kiln/core/error.hpp>

#include "algorithms/module/source_file.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {
namespace {

// One line of source, whatever the user's name and value hold.
std::string define_line(const std::string& name, const std::string& value) {
  const std::string_view parameters =
      std::string_view(name).substr(leading_identifier(name).size());
  if (parameters.size() == name.size() ||
      !(parameters.empty() || (parameters.starts_with('(') && parameters.ends_with(')')))) {
    throw UsageError(fmt::format(
        "The define {} is not a macro's name, such as RADIUS or SQUARE(x).", string_literal(name)));
  }
  std::string line = fmt::format("#define {} {}\n", name, value);
  const ScannedText scanned = scan_source(line);
  if (!scanned.problem.empty() || scanned.text != line || scanned.pieces.front().next_line != 2 ||
      scanned.pieces.size() != 1 || line.find("?\?/") != std::string::npos) {
    throw UsageError(fmt::format(
        "The define {} must be one line, with no open comment and no backslash at its end.",
        string_literal(name)));
  }
  return line;
}

class Joiner {
 public:
  Joiner(const RootSource& root, const SourceFiles& files) : root_(root), files_(files) {}

  JoinedSource join() {
    if (!root_.defines.empty()) write(line_directive(1, "<defines>"));
    for (const auto& [name, value] : root_.defines) {
      write(define_line(name, value));
      definers_.emplace(leading_identifier(name), nullptr);
    }
    check_size(root_.bytes.size());
    const std::string identity = files_.identify(root_.name).value_or("");
    expand(loaded_.try_emplace(identity, root_.name, root_.bytes).first->second);

    JoinedSource joined = {std::move(text_), {}};
    for (const auto& [macro, file] : definers_) joined.macros.push_back(macro);
    return joined;
  }

 private:
  void check_size(std::size_t bytes) const {
    if (bytes <= max_source_bytes) return;
    throw UsageError(fmt::format("'{}' with its includes is larger than the limit of {} bytes.",
                                 root_.name, max_source_bytes));
  }

  void write(std::string_view text) {
    check_size(text_.size() + text.size());
    text_ += text;
  }

  void fail(const SourceFile& file, std::size_t line, const std::string& message) {
    if (branches_.empty()) {
      const std::string log = fmt::format("{}:{}: error: {}", file.name, line, message);
      throw BuildError(log, log);
    }
    write(line_directive(line, file.name) + "#error " + string_literal(message) + "\n");
  }

  // The macro that keeps `file` from being read twice. A guard that someone else defines is an
  // ordinary condition.
  std::string guard_in_force(const SourceFile& file) {
    const auto definer = definers_.find(file.guard);
    return definer == definers_.end() || definer->second == &file ? file.guard : "";
  }

  // Whether `file` is sure to have been read whenever the compiler gets here. Writing it out each
  // time would also be right, but headers that include one another would grow exponentially.
  [[nodiscard]] bool already_read(const SourceFile& file) const {
    const auto found = read_in_.find(&file);
    return found != read_in_.end() &&
           (found->second == 0 ||
            std::binary_search(branches_.begin(), branches_.end(), found->second));
  }

  void expand(const SourceFile& file) {
    if (!file.problem.empty()) return fail(file, file.problem_line, file.problem);
    if (already_read(file)) return;
    const bool guarded = !guard_in_force(file).empty();
    if (guarded || file.once) read_in_[&file] = branches_.empty() ? 0 : branches_.back();
    if (file.once) {
      const auto number = once_numbers_.try_emplace(&file, once_numbers_.size()).first->second;
      const std::string macro = fmt::format("kiln_once_{}", number);
      write(fmt::format("#ifndef {0}\n#define {0}\n", macro));
      definers_.emplace(macro, &file);
    }
    stack_.push_back(&file);
    expand_pieces(file, guarded);
    stack_.pop_back();
    if (file.once) write("#endif\n");
  }

  void expand_pieces(const SourceFile& file, bool guarded) {
    write(line_directive(1, file.name));
    std::size_t depth = 0;
    bool shifted = false;
    for (const Piece& piece : file.pieces) {
      if (piece.directive == "include" || is_pragma_once(piece)) {
        if (piece.directive == "include") include(file, piece);
        write(line_directive(piece.next_line, file.name));
        shifted = true;
        continue;
      }
      write(std::string_view(file.text).substr(piece.first, piece.size));
      note_macro(file, piece);

      const bool closes = continues_condition(piece) || piece.directive == "endif";
      if (closes && --depth >= (guarded ? 1U : 0U)) branches_.pop_back();
      if ((opens_condition(piece) || continues_condition(piece)) &&
          depth++ >= (guarded ? 1U : 0U)) {
        branches_.push_back(++branch_count_);
      }
      // The compiler skips a #line in a branch that it does not take.
      if (closes && shifted) write(line_directive(piece.next_line, file.name));
    }
  }

  void note_macro(const SourceFile& file, const Piece& piece) {
    const std::string macro(leading_identifier(piece.operand));
    if (macro.empty()) return;
    if (piece.directive == "define") definers_.emplace(macro, &file);
    if (piece.directive != "undef") return;
    const auto definer = definers_.find(macro);
    if (definer == definers_.end() || definer->second == nullptr) return;
    if (definer->second->guard == macro && !definer->second->once) read_in_.erase(definer->second);
  }

  void include(const SourceFile& from, const Piece& piece) {
    std::string_view operand = piece.operand;
    for (const auto& [name, value] : root_.defines) {
      if (name == piece.operand) operand = value;
    }
    const bool quoted = operand.starts_with('"');
    const std::size_t end = operand.find(quoted ? '"' : '>', 1);
    if ((!quoted && !operand.starts_with('<')) || end == std::string_view::npos) {
      return fail(from, piece.line,
                  "#include needs a name in quotes or brackets, or a macro among the defines");
    }
    const std::string name(operand.substr(1, end - 1));
    const std::vector<std::string> folders = search_folders(from, quoted);
    const SourceFile* const file = load(folders, name);
    if (file == nullptr) {
      return fail(from, piece.line,
                  fmt::format("cannot find '{}' in [{}]; add its folder to include_dirs", name,
                              fmt::join(folders, ", ")));
    }
    // A file may come round once more, since a guard further on can still end the cycle.
    if (std::count(stack_.begin(), stack_.end(), file) > 1) {
      return fail(
          from, piece.line,
          fmt::format("include cycle: '{}' includes itself; give it an include guard", file->name));
    }
    if (stack_.size() > max_include_depth) {
      return fail(
          from, piece.line,
          fmt::format("includes are nested deeper than the limit of {}", max_include_depth));
    }
    expand(*file);
  }

  [[nodiscard]] std::vector<std::string> search_folders(const SourceFile& from, bool quoted) const {
    std::vector<std::string> folders = root_.include_dirs;
    if (quoted) {
      const std::string beside = std::filesystem::path(from.name).parent_path();
      folders.insert(folders.begin(), beside.empty() ? "." : beside);
    }
    return folders;
  }

  const SourceFile* load(const std::vector<std::string>& folders, std::string name) {
    // As Windows users write it.
    std::replace(name.begin(), name.end(), '\\', '/');
    const auto open = [&](const std::string& path) -> const SourceFile* {
      const auto identity = files_.identify(path);
      if (!identity) return nullptr;
      if (const auto known = loaded_.find(*identity); known != loaded_.end()) return &known->second;
      return &loaded_.try_emplace(*identity, path, files_.read(path)).first->second;
    };
    if (name.starts_with('/')) return open(name);
    for (const std::string& folder : folders) {
      const auto* file =
          open(folder == "." ? name : (std::filesystem::path(folder) / name).string());
      if (file != nullptr) return file;
    }
    return nullptr;
  }

  const RootSource& root_;
  const SourceFiles& files_;
  std::string text_;
  std::map<std::string, SourceFile> loaded_;
  std::vector<const SourceFile*> stack_;
  /// The file that first defines each macro; null for the module's own defines.
  std::map<std::string, const SourceFile*> definers_;
  std::map<const SourceFile*, std::size_t> once_numbers_;
  /// The conditional branches that are open, include guards aside, numbered in order from 1.
  std::vector<std::size_t> branches_;
  std::size_t branch_count_ = 0;
  /// The branch in which each guarded file was last written out; 0 for none.
  std::map<const SourceFile*, std::size_t> read_in_;
};

}  // namespace

JoinedSource join_includes(const RootSource& root, const SourceFiles& files) {
  return Joiner(root, files).join();
}

}  // namespace kiln::detail
