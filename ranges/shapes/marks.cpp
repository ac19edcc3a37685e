// Records the coordinates and the steps of shaped views as marks.
#include "ranges/shapes/marks.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "dsl/literals.hpp"

namespace kiln::detail {

constinit thread_local ShapeMarks* ShapeMarks::innermost_ = nullptr;

ShapeMarks::ShapeMarks(const Recording* recording)
    : recording_(recording), outer_(std::exchange(innermost_, this)) {}

ShapeMarks::~ShapeMarks() { innermost_ = outer_; }

ShapeMarks* ShapeMarks::if_tracing() {
  const Recording* const r = active_recording;
  // A probe traces the same body again, on a recording of its own.
  const bool own =
      r != nullptr && recording_ != nullptr && (r == recording_ || r->probe != nullptr);
  return own ? this : nullptr;
}

std::uint64_t ShapeMarks::axis_number(AnyExtents extents, std::size_t axis, EdgeRule rule) {
  const auto same = [&](const auto& shape) { return std::ranges::equal(shape, extents); };
  const auto shape =
      static_cast<std::uint32_t>(std::ranges::find_if(shapes, same) - shapes.begin());
  if (shape == shapes.size()) shapes.emplace_back(extents.begin(), extents.end());
  return std::bit_cast<std::uint64_t>(
      MarkedAxis{shape, static_cast<std::uint16_t>(axis), static_cast<std::uint16_t>(rule)});
}

void ShapeMarks::split(const Term& index, AnyExtents extents, CoordinateList& coordinates) {
  Recording& r = *active_recording;
  const Id flat = r.operand(index, Kind::i64);
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const Id own =
        extents.size() == 1
            ? flat
            : r.record(marked(coordinate_mark, Kind::i64, {flat}, axis_number(extents, d)));
    coordinates.push_back({term_of(own, Kind::i64)});
  }
}

Neighbour ShapeMarks::neighbour(const Term& index, AnyExtents extents,
                                std::span<const Term> offsets, EdgeRule rule) {
  Recording& r = *active_recording;
  Neighbour found = {index, true_term};
  for (std::size_t d = 0; d < extents.size(); ++d) {
    Term offset = offsets[d];
    if (offset.node == 0 && host_bits(offset, Kind::i64) == 0) continue;
    offset.baked = true;
    const Id from = r.operand(found.index, Kind::i64);
    found.index = r.value(marked(step_mark, Kind::i64, {from, r.operand(offset, Kind::i64)},
                                 axis_number(extents, d, rule)));
    if (rule != EdgeRule::constant) continue;
    const Term inside = r.value(marked(inside_mark, Kind::boolean, {found.index.node}));
    found.inside = operate(Op::bit_and, Kind::boolean, {found.inside, inside});
  }
  return found;
}

}  // namespace kiln::detail
