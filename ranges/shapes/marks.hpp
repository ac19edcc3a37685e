// Has shaped views record what they mean, in place of their index arithmetic. Such a trace cannot
// be printed: it is for a reader that must know a stencil from a gather.
#pragma once

#include <vector>

#include <kiln/ranges/shapes/stencil.hpp>

#include "dsl/marks.hpp"
#include "ranges/shapes/coordinates.hpp"

namespace kiln::detail {

/// Of the flat index that is its operand.
inline constexpr Mark coordinate_mark = Mark::foreign;
/// The flat index of a neighbour, from an index and an offset along one axis.
inline constexpr auto step_mark = static_cast<Mark>(static_cast<int>(Mark::foreign) + 1);
/// Whether the step that is its operand stayed within the shape.
inline constexpr auto inside_mark = static_cast<Mark>(static_cast<int>(Mark::foreign) + 2);

/// The `imm` of a coordinate or a step.
struct MarkedAxis {
  std::uint32_t shape;  ///< In `ShapeMarks::shapes`.
  std::uint16_t axis;
  std::uint16_t rule;  ///< An `EdgeRule`.
};

/// While it lasts, this thread's views mark that recording, which may be none.
class ShapeMarks {
 public:
  explicit ShapeMarks(const Recording* recording);
  ShapeMarks(const ShapeMarks&) = delete;
  ShapeMarks& operator=(const ShapeMarks&) = delete;
  ~ShapeMarks();

  /// Those of the present trace, or null.
  static ShapeMarks* present() {
    return innermost_ != nullptr ? innermost_->if_tracing() : nullptr;
  }

  void split(const Term& index, AnyExtents extents, CoordinateList& coordinates);
  Neighbour neighbour(const Term& index, AnyExtents extents, std::span<const Term> offsets,
                      EdgeRule rule);

  std::vector<std::vector<std::size_t>> shapes;

 private:
  ShapeMarks* if_tracing();
  std::uint64_t axis_number(AnyExtents extents, std::size_t axis, EdgeRule rule = {});

  static constinit thread_local ShapeMarks* innermost_;
  const Recording* recording_;
  ShapeMarks* outer_;
};

}  // namespace kiln::detail
