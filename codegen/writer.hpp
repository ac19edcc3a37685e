// Writes the lines of a function's body, and its branches and loops. When lanes part ways, both
// arms run, and a mask says which lanes take part.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codegen/body.hpp"
#include "codegen/expression.hpp"
#include "codegen/target.hpp"

namespace kiln::detail {

class Writer {
 public:
  Writer(const Code& code, const Target& target, const BodyForm& form)
      : code_(code), target_(target), form_(form) {}

  void line(std::string_view text);
  /// A new name that starts with `letter`.
  std::string fresh(char letter);
  /// Declares a constant that holds `x`.
  Text named(const Text& x, char letter = 't');
  [[nodiscard]] std::string text() && { return std::move(out_); }

  /// Null if all lanes take part.
  [[nodiscard]] const Text* mask() const {
    return regions_.empty() || !regions_.back().mask ? nullptr : &*regions_.back().mask;
  }
  [[nodiscard]] std::size_t depth() const { return regions_.size(); }
  /// Whether lanes have parted ways in a region that was opened at that `depth`, or further in.
  [[nodiscard]] bool diverges_from(std::size_t depth) const;

  void begin_if(Id id, const Text& condition);
  void begin_else();
  /// Returns the counter, if the loop has bounds.
  Text begin_loop(Id id, const Text& from, const Text& to);
  void break_loop();
  void end(Id id);

 private:
  struct Region {
    Id opener;
    std::optional<Text> mask;  // Of the lanes that take part, if not all.
    Text condition = {};
    std::optional<Text> live = {};  // The lanes still in its loop, if some may have left it here.
    bool narrows = false;  // Whether it is the rest of the region around it, after a break.
  };

  [[nodiscard]] bool divergent(Id region) const {
    return form_.widening && form_.widening->divergent[region];
  }
  void begin_arm(Id opener, const Text& condition, bool taken);
  Region close_region();
  Text begin_group(Id loop, const Text& from);

  const Code& code_;
  const Target& target_;
  const BodyForm& form_;
  std::vector<Region> regions_;
  std::map<char, std::size_t> names_;
  std::string out_;
};

}  // namespace kiln::detail
