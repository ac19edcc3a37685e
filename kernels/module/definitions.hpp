// Follows the definitions of macros through conditions that only the driver can decide.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::detail {

/// A *region* is one arm of a condition in the joined text. They are numbered in order from 1, and
/// region 0 is the whole text.
class Definitions {
 public:
  /// What a text expands to if the driver has entered these regions, or not.
  struct Outcome {
    std::map<std::size_t, bool> entered;
    std::optional<std::string> text;  ///< Empty if its macros cannot be expanded.
  };

  void open_region() { open_.push_back(++regions_); }
  void close_region() { open_.pop_back(); }
  [[nodiscard]] std::size_t region() const { return open_.back(); }

  /// Takes note of `#define`, `#undef`, and the pragmas `push_macro` and `pop_macro`.
  void note(std::string_view directive, std::string_view operand);

  /// All that `text` may expand to here, in the file `file`. Exactly one outcome holds. There are
  /// none if they are too many.
  [[nodiscard]] std::vector<Outcome> outcomes(std::string_view text, std::string_view file) const;

 private:
  struct Change {
    enum class Kind { define, undefine, push, pop };

    Kind kind;
    std::size_t region;
    std::string definition = {};
  };

  std::vector<std::size_t> open_ = {0};
  std::size_t regions_ = 0;
  std::map<std::string, std::vector<Change>> changes_;
};

}  // namespace kiln::detail
