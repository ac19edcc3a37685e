// What the calls of one kernel have had in common, and the test that a further call has it too.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dsl/optimise/facts.hpp"

namespace kiln::detail {

/// A number that a call gives to its kernel.
struct Input {
  enum class What : std::uint8_t { slot, count, misalignment, size };

  What what;
  std::uint32_t number;  ///< Of the slot, the resource or the `Size`.
  Kind kind = Kind::i64;
};

/// A resource's alignment as the value of an input: zero is best.
constexpr std::uint64_t misalignment_of(Alignment alignment) {
  return static_cast<std::uint64_t>(Alignment::both_ends) - static_cast<std::uint64_t>(alignment);
}

/// Values go in the order of the inputs, as their bits.
using InputValues = std::span<const std::uint64_t>;

/// The cheap test that chooses a specialised program.
class Guard {
 public:
  [[nodiscard]] bool admits(InputValues values) const;

 private:
  friend class History;

  struct Limit {
    std::uint64_t least;
    std::uint64_t spread;
    std::uint32_t equal_to;  ///< An input, which may be this one.
  };
  std::vector<Limit> limits_;
};

class History {
 public:
  explicit History(std::vector<Input> inputs);

  void observe(InputValues values);

  struct Assumptions {
    Facts facts;
    Guard guard;
  };
  /// They hold for every call that was observed. An input that has changed is bounded by a few
  /// times its greatest value, unless it once outgrew such a bound or `roomy` is set.
  Assumptions assume(std::size_t slots, std::size_t resources, bool roomy);

  /// Which inputs changed, which were equal and how large they grew, but not the others' values.
  [[nodiscard]] std::string pattern() const;
  /// The history of a kernel that had `pattern`, and now `values`. Nothing if they do not fit.
  [[nodiscard]] std::optional<History> resumed(const std::string& pattern,
                                               InputValues values) const;

 private:
  struct Record {
    std::uint64_t last = 0;
    std::uint64_t most = 0;
    std::uint64_t trail = 0;  ///< A hash of all its values, in order.
    std::uint64_t bound = 0;  ///< What was last assumed, if anything.
    bool changed = false;
    bool outgrew = false;
  };

  [[nodiscard]] std::uint64_t bound_for(std::size_t k, bool roomy) const;

  std::vector<Input> inputs_;
  std::vector<Record> records_;
  bool started_ = false;
};

}  // namespace kiln::detail
