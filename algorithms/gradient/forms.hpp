// Reads the indices of a program as sums of multiples of its coordinates and its loops' counters.
#pragma once

#include <kiln/ranges/shapes/stencil.hpp>

#include "algorithms/gradient/program.hpp"

namespace kiln::detail::gradient {

/// The multiples of a number from 0 up to `extent`.
struct Progression {
  std::size_t extent;
  std::int64_t factor;
};

/// Whether all sums of one member of each differ.
bool never_meet(std::vector<Progression> all);

/// The factors by which the coordinates of a shape give its flat index. An extent of 1 has none.
std::vector<std::int64_t> row_major(AnyExtents extents);

struct Form {
  [[nodiscard]] bool has_axes() const;

  std::int64_t offset = 0;
  std::vector<std::int64_t> axes = {};  ///< The factor of each coordinate.
  Id point = 0;  ///< The stencil's step that has those coordinates, or zero for the element itself.
  std::map<Id, std::int64_t> counters = {};  ///< By loop.

  friend bool operator==(const Form&, const Form&) = default;
};

/// From one point to the next, by an offset that has no axes.
struct StencilStep {
  Id from;
  std::size_t axis;
  EdgeRule rule;
  Form offset;
};

class Forms {
 public:
  /// For a call with these slots, over a shape that is not empty.
  Forms(const Program& program, std::span<const std::uint64_t> slots, Shape extents);

  /// Nothing if the integer is no such sum.
  [[nodiscard]] const std::optional<Form>& of(Id id) const { return forms_[id]; }
  [[nodiscard]] const StencilStep& step(Id point) const { return steps_.at(point); }
  /// All the values that a counter in some form may take.
  [[nodiscard]] Interval counter(Id loop) const { return counters_.at(loop); }
  [[nodiscard]] std::size_t passes(Id loop) const {
    return static_cast<std::size_t>(counter(loop).high - counter(loop).low) + 1;
  }
  [[nodiscard]] Interval bounds(const Form& form) const;
  /// Of its axes, and then of its counters if they are wanted.
  [[nodiscard]] std::vector<Progression> progressions(const Form& form, bool with_counters) const;
  [[nodiscard]] const Shape& extents() const { return extents_; }

 private:
  [[nodiscard]] Form constant(std::int64_t value) const;
  [[nodiscard]] std::optional<Form> sum(const Form& a, const Form& b, std::int64_t scale) const;
  [[nodiscard]] std::optional<Form> coordinate(const Form& index, const Shape& shape,
                                               std::size_t axis) const;
  std::optional<Form> of_node(const Program& program, Id id);
  std::optional<Form> of_step(const Program& program, Id id);
  std::optional<Form> of_counter(const Node& loop, Id id);

  Shape extents_;
  std::vector<std::optional<Form>> forms_;
  std::map<Id, Interval> counters_;
  std::map<Id, StencilStep> steps_;
};

}  // namespace kiln::detail::gradient
