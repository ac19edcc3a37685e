// Joins a source and the files that it includes into one text.
#include "kernels/module/includes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <kiln/core/error.hpp>

#include "core/system.hpp"
#include "kernels/module/definitions.hpp"
#include "kernels/module/options.hpp"
#include "kernels/module/source_file.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {
namespace {

bool is_one_line(const std::string& line) {
  const ScannedText scanned = scan_source(line);
  return scanned.problem.empty() && scanned.text == line && scanned.pieces.size() == 1 &&
         scanned.pieces.front().next_line == 2 && line.find("?\?/") == std::string::npos;
}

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
  if (!is_one_line(line)) {
    throw UsageError(fmt::format(
        "The define {} must be one line, with no open comment and no backslash at its end.",
        string_literal(name)));
  }
  return line;
}

// The "(...)" that `text` starts with, after any spaces; empty if there is none.
std::string_view parenthesized(std::string_view text) {
  text = trimmed(text);
  int open = 0;
  for (std::size_t k = 0; k < text.size() && text[0] == '('; ++k) {
    open += static_cast<int>(text[k] == '(') - static_cast<int>(text[k] == ')');
    if (open == 0) return text.substr(0, k + 1);
  }
  return {};
}

// The macro by which the joined text asks whether the driver has entered a region.
std::string marker_of(std::size_t region) { return fmt::format("kiln_entered_{}", region); }

// A file that an #include names if `condition` holds, or why it then names none.
struct Choice {
  const SourceFile* file = nullptr;
  std::size_t next_folder = 0;  ///< Where an #include_next in the file starts to search.
  std::string fault = {};
  std::string condition = "1";
};

using LoadedFiles = std::map<std::string, SourceFile>;

class Joiner {
 public:
  /// Each region in `tested` gets its marker, and those whose marker is needed are added to it.
  Joiner(const RootSource& root, const SourceFiles& files, LoadedFiles& loaded,
         std::set<std::size_t>& tested)
      : root_(root), files_(files), loaded_(loaded), tested_(tested), folders_(root.include_dirs) {}

  JoinedSource join() {
    const PreprocessorOptions options(root_.build_options);
    folders_.insert(folders_.end(), options.folders.begin(), options.folders.end());
    folders_.emplace_back(".");
    for (const std::string& define : options.defines) predefine("#define " + define);
    if (!root_.defines.empty()) write(line_directive(1, "<defines>"));
    for (const auto& [name, value] : root_.defines) {
      const std::string line = define_line(name, value);
      write(line);
      predefine(line);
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

  void predefine(const std::string& line) {
    const ScannedText scanned = scan_source(line);
    if (scanned.pieces.empty()) return;
    const std::string& operand = scanned.pieces.front().operand;
    definitions_.note("define", operand);
    if (const auto name = leading_identifier(operand); !name.empty())
      definers_.emplace(name, nullptr);
  }

  // Returns whether that took a line.
  bool open_region() {
    definitions_.open_region();
    if (!tested_.contains(definitions_.region())) return false;
    const std::string marker = marker_of(definitions_.region());
    write(fmt::format("#define {}\n", marker));
    definers_.emplace(marker, nullptr);
    return true;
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
    const bool once = file.once || imported_.contains(&file);
    if (guarded || once) read_in_[&file] = branches_.empty() ? 0 : branches_.back();
    if (once) {
      const auto number = once_numbers_.try_emplace(&file, once_numbers_.size()).first->second;
      const std::string macro = fmt::format("kiln_once_{}", number);
      write(fmt::format("#ifndef {0}\n#define {0}\n", macro));
      definers_.emplace(macro, &file);
      open_region();
    }
    stack_.push_back(&file);
    expand_pieces(file, guarded);
    stack_.pop_back();
    if (!once) return;
    definitions_.close_region();
    write("#endif\n");
  }

  void expand_pieces(const SourceFile& file, bool guarded) {
    write(line_directive(1, file.name));
    std::size_t depth = 0;
    bool shifted = false;
    for (const Piece& piece : file.pieces) {
      if (is_include(piece) || is_pragma_once(piece)) {
        if (is_include(piece)) include(file, piece);
        write(line_directive(piece.next_line, file.name));
        shifted = true;
        continue;
      }
      const bool closes = continues_condition(piece) || piece.directive == "endif";
      const bool opens = continues_condition(piece) || opens_condition(piece);
      if (closes) definitions_.close_region();
      if (closes && --depth >= (guarded ? 1U : 0U)) branches_.pop_back();

      const bool answered = opens && write_answered(file, piece);
      if (!answered) write(std::string_view(file.text).substr(piece.first, piece.size));
      note_macro(file, piece);

      const bool marked = opens && open_region();
      if (opens && depth++ >= (guarded ? 1U : 0U)) branches_.push_back(++branch_count_);
      shifted = shifted || answered || marked;
      // The compiler skips a #line in a branch that it does not take.
      if (answered || marked || (closes && shifted))
        write(line_directive(piece.next_line, file.name));
    }
  }

  void note_macro(const SourceFile& file, const Piece& piece) {
    const std::string macro(leading_identifier(piece.operand));
    if (macro.empty()) return;
    definitions_.note(piece.directive, piece.operand);
    if (piece.directive == "define") definers_.emplace(macro, &file);
    if (piece.directive != "undef") return;
    const auto definer = definers_.find(macro);
    if (definer == definers_.end() || definer->second == nullptr) return;
    if (definer->second->guard == macro && !definer->second->once) read_in_.erase(definer->second);
  }

  // The files that an operand may name, and the faults that it may have, each with the condition
  // under which the driver meets it.
  std::vector<Choice> choices_for(const SourceFile& from, std::string_view operand, bool next) {
    if (operand.starts_with('"') || operand.starts_with('<')) return {find(from, operand, next)};
    std::vector<Choice> choices;
    for (const auto& [entered, text] : definitions_.outcomes(operand, from.name)) {
      Choice choice = text ? find(from, *text, next)
                           : Choice{.fault = "the macros in this #include cannot be expanded"};
      std::vector<std::string> tests;
      for (const auto& [region, holds] : entered) {
        tests.push_back(fmt::format("{}defined({})", holds ? "" : "!", marker_of(region)));
        tested_.insert(region);
      }
      if (!tests.empty()) choice.condition = fmt::format("({})", fmt::join(tests, " && "));
      const auto same = std::find_if(choices.begin(), choices.end(), [&](const Choice& other) {
        return other.file == choice.file && other.fault == choice.fault;
      });
      if (same == choices.end()) {
        choices.push_back(std::move(choice));
      } else {
        same->condition += " || " + choice.condition;
      }
    }
    if (choices.empty()) return {{.fault = "this #include depends on too many conditions"}};
    return choices;
  }

  void include(const SourceFile& from, const Piece& piece) {
    const auto choices = choices_for(from, piece.operand, piece.directive == "include_next");
    const auto files = std::count_if(choices.begin(), choices.end(),
                                     [](const Choice& choice) { return choice.file != nullptr; });
    for (const Choice& choice : choices) {
      // A build that meets none of the faults reads the only file.
      if (choices.size() == 1 || (choice.file != nullptr && files == 1)) {
        include(from, piece, choice);
        continue;
      }
      write(fmt::format("#if {}\n", choice.condition));
      branches_.push_back(++branch_count_);
      open_region();
      include(from, piece, choice);
      definitions_.close_region();
      branches_.pop_back();
      write("#endif\n");
    }
  }

  void include(const SourceFile& from, const Piece& piece, const Choice& choice) {
    const SourceFile* const file = choice.file;
    if (file == nullptr) return fail(from, piece.line, choice.fault);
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
    if (piece.directive == "import") imported_.insert(file);
    const std::size_t outer = std::exchange(next_folder_, choice.next_folder);
    expand(*file);
    next_folder_ = outer;
  }

  // Writes a condition with each __has_include answered, since the driver knows other files than
  // Kiln does. Returns false if it holds none.
  bool write_answered(const SourceFile& from, const Piece& piece) {
    std::string test = piece.operand;
    for (std::size_t at = 0; (at = test.find("__has_include", at)) != std::string::npos; ++at) {
      const std::string_view word = leading_identifier(std::string_view(test).substr(at));
      const bool next = word == "__has_include_next";
      const std::string_view operand =
          parenthesized(std::string_view(test).substr(at + word.size()));
      if (operand.empty() || !(next || word == "__has_include")) continue;
      std::string answer = "0";
      for (const Choice& choice :
           choices_for(from, trimmed(operand.substr(1, operand.size() - 2)), next)) {
        if (choice.file != nullptr) answer += " || " + choice.condition;
      }
      test.replace(at, operand.data() + operand.size() - &test[at], "(" + answer + ")");
    }
    const std::string line = fmt::format("#{} {}\n", piece.directive, test);
    if (test == piece.operand || !is_one_line(line)) return false;
    write(line);
    return true;
  }

  // `operand` has no macros left. With `next`, the search goes on from where it found `from`.
  Choice find(const SourceFile& from, std::string_view operand, bool next) {
    const bool quoted = operand.starts_with('"');
    const std::size_t end = operand.find(quoted ? '"' : '>', 1);
    if ((!quoted && !operand.starts_with('<')) || end == std::string_view::npos) {
      return {.fault = fmt::format(
                  "#include needs a name in quotes or brackets, or macros that give one, not '{}'",
                  operand)};
    }
    std::string name(operand.substr(1, end - 1));
    // As Windows users write it.
    std::replace(name.begin(), name.end(), '\\', '/');
    std::vector<std::string> searched;
    const auto open_in = [&](const std::string& folder) {
      if (std::count(searched.begin(), searched.end(), folder) == 0) searched.push_back(folder);
      return open(folder == "." ? name : os::text_of(os::path_from(folder) / os::path_from(name)));
    };
    if (quoted && !next) {
      const std::string beside = os::text_of(os::path_from(from.name).parent_path());
      if (const auto* file = open_in(beside.empty() ? "." : beside)) return {file, next_folder_};
    }
    for (std::size_t k = next ? next_folder_ : 0; k < folders_.size(); ++k) {
      if (const auto* file = open_in(folders_[k])) return {file, k + 1};
    }
    return {.fault = fmt::format("cannot find '{}' in [{}]; add its folder to include_dirs", name,
                                 fmt::join(searched, ", "))};
  }

  const SourceFile* open(const std::string& path) {
    const auto identity = files_.identify(path);
    if (!identity) return nullptr;
    if (const auto known = loaded_.find(*identity); known != loaded_.end()) return &known->second;
    return &loaded_.try_emplace(*identity, path, files_.read(path)).first->second;
  }

  const RootSource& root_;
  const SourceFiles& files_;
  LoadedFiles& loaded_;
  std::set<std::size_t>& tested_;
  std::vector<std::string> folders_;
  std::size_t next_folder_ = 0;  ///< That of the file being written out.
  std::string text_;
  Definitions definitions_;
  std::set<const SourceFile*> imported_;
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
  LoadedFiles loaded;
  std::set<std::size_t> tested;
  JoinedSource joined = Joiner(root, files, loaded, tested).join();
  // Only now is it known which regions need a marker.
  return tested.empty() ? joined : Joiner(root, files, loaded, tested).join();
}

}  // namespace kiln::detail
