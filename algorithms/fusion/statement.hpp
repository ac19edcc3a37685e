// A held call, as the planner sees it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/hold.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail::fusion {

struct Pattern;

/// Where in a span the work on one element reaches.
enum class Reach : std::uint8_t {
  element,  ///< At that element's index.
  line,     ///< At the number of its line. Only a line's total is written so.
  only,     ///< The span has one element. Only work on one element, and a fold, write so.
  any,
};

/// Some elements of one of the buffers that held calls use.
struct Piece {
  [[nodiscard]] std::size_t begin() const { return first * type->size; }
  [[nodiscard]] std::size_t end() const { return (first + count) * type->size; }
  [[nodiscard]] bool overlaps(const Piece& other) const {
    return buffer == other.buffer && begin() < other.end() && other.begin() < end();
  }
  /// Whether an index means the same element in both.
  [[nodiscard]] bool in_step(const Piece& other) const {
    return buffer == other.buffer && first == other.first && type->id == other.type->id;
  }

  std::uint32_t buffer = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  const Type* type = nullptr;
};

/// What a statement does with one of its resources.
struct Touch : Piece {
  static constexpr std::uint16_t result = UINT16_MAX;  ///< As `resource`: that of a fold.

  [[nodiscard]] bool conflicts(const Touch& other) const {
    return (writes || other.writes) && overlaps(other);
  }

  Reach reach = Reach::any;
  bool reads = false;
  bool writes = false;
  bool whole = false;  ///< Whether it surely writes all of each element that it reaches.
  std::uint16_t resource = 0;
};

/// What the code for one element costs. Sizes are in units of `size_of`, and times as in `Cost`.
struct Weight {
  std::size_t size = 0;
  double time = 0;
  bool has_loops = false;
  bool has_calls = false;
  bool widens = true;  ///< Whether a CPU can run it on vectors.

  Weight& operator+=(const Weight& other) {
    *this = {size + other.size, time + other.time, has_loops || other.has_loops,
             has_calls || other.has_calls, widens && other.widens};
    return *this;
  }
};

struct Statement {
  Statement(const Offer& offer, const Digest& digest, const Weight& cost, const Pattern* shared)
      : work(offer.work),
        shape(offer.shape),
        walks(offer.walks),
        commutative(offer.commutative),
        code(digest),
        weight(cost),
        pattern(shared),
        site(offer.site),
        overlap(offer.overlap) {}

  [[nodiscard]] std::size_t volume() const { return shape.volume(); }
  [[nodiscard]] bool folds() const { return work == Work::fold || work == Work::line_fold; }
  /// Whether it is arithmetic on single values.
  [[nodiscard]] bool is_scalar() const {
    return !folds() && volume() == 1 && !walks && !weight.has_loops &&
           std::ranges::all_of(touches, [](const Touch& t) { return t.reach == Reach::only; });
  }

  Work work;
  WalkShape shape;
  bool walks;
  bool commutative;
  Digest code;
  Weight weight;
  SmallVector<Touch, 5> touches;

  // The planner does not look at the rest.
  const Pattern* pattern;
  SmallVector<std::uint64_t, 24> slots;
  CallSite site;
  Overlap overlap;
};

}  // namespace kiln::detail::fusion
