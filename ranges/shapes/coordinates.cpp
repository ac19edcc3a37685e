// Computes the indices of shaped views: splitting, joining, remapping and a stencil's neighbours.
#include "ranges/shapes/coordinates.hpp"

#include <algorithm>
#include <bit>

#include <kiln/ranges/shapes/broadcast.hpp>
#include <kiln/ranges/shapes/reshape.hpp>
#include <kiln/ranges/shapes/stencil.hpp>

#include "dsl/literals.hpp"
#include "dsl/optimise/ranges.hpp"
#include "dsl/wide.hpp"
#include "engine/walk_shape.hpp"
#include "ranges/shapes/marks.hpp"

namespace kiln::detail {
namespace {

constexpr Term one_index = literal_of(Kind::i64, 1);

Term host_long(std::uint64_t bits) { return {.bits = bits, .kind = Kind::i64}; }
Term size_term(const std::size_t& extent) {
  return kept_number(&extent, std::max<std::size_t>(extent, 1));
}
Term on_longs(Op op, const Term& a, const Term& b) { return operate(op, Kind::i64, {a, b}); }
Term choose_long(const Term& c, const Term& a, const Term& b) {
  return operate(Op::select, Kind::i64, {c, a, b});
}

// x / divisor for 0 <= x < bound, as `Reciprocal` has it, but for any bound.
Term quotient(const Term& x, std::uint64_t divisor, std::uint64_t bound) {
  divisor = std::max<std::uint64_t>(bound == 0 ? 1 : divisor, 1);
  if (bound <= Reciprocal::limit) {
    const Reciprocal by(divisor);
    return on_longs(Op::shift_right, on_longs(Op::multiply, x, host_long(by.factor)),
                    host_long(by.shift));
  }
  const std::uint64_t log = std::bit_width(divisor - 1);
  // 2^(log + 63) / divisor
  const std::uint64_t high_word = log != 0 ? std::uint64_t{1} << (log - 1) : 0;
  const std::uint64_t low_word = log != 0 ? 0 : std::uint64_t{1} << 63;
  const Term reciprocal = host_long(divide_wide(high_word, low_word, divisor).rounded_up());
  const Term doubled = operate(Op::add, Kind::u64, {x, x});
  const Term high = operate(Builtin::mul_hi, Kind::u64, {doubled, reciprocal});
  return convert(operate(Op::shift_right, Kind::u64, {high, host_long(log)}), Kind::i64);
}

bool find_noted(const Term& index, AnyExtents extents, CoordinateList& coordinates) {
  if (index.node == 0 || !tracing()) return false;
  Recording& r = *active_recording;
  r.check_alive(index.activation);
  const auto& notes = r.coordinates;
  const auto after = std::ranges::upper_bound(notes, index.node, {}, &NotedCoordinate::index);
  if (after == notes.begin()) return false;
  const NotedCoordinate& last = after[-1];
  if (last.index != index.node || last.axis + 1 != extents.size()) return false;
  const std::span group(&last - last.axis, extents.size());
  if (!std::ranges::equal(group, extents, {}, &NotedCoordinate::extent)) return false;
  coordinates.resize(group.size(), boost::container::default_init);
  for (const NotedCoordinate& note : group) {
    if (note.own != nullptr) note.own->used = true;
    Coordinate& c = coordinates[note.axis];
    c.value.node = note.node;
    c.value.activation = current_activation();
    c.value.kind = Kind::i64;
    c.own = note.own;
    c.shift = note.shift;
  }
  return true;
}

Term join_index(const CoordinateList& coordinates, AnyExtents extents) {
  // A sum makes a node of its own even for one axis.
  Term index = coordinates[0].value;
  if (extents.size() == 1) index = on_longs(Op::add, index, zero_index);
  for (std::size_t d = 1; d < extents.size(); ++d) {
    index = on_longs(Op::add, on_longs(Op::multiply, index, size_term(extents[d])),
                     coordinates[d].value);
  }
  note_coordinates(index, coordinates, extents);
  return index;
}

// Moves `coordinate` by `offset` and back within `extent`. `inside` learns whether it had left.
Term step_tested(const Term& coordinate, const Term& offset, const std::size_t& extent,
                 EdgeRule rule, Term& inside) {
  const Term size = size_term(extent);
  const Term moved = on_longs(Op::add, coordinate, offset);
  const Term below = on_longs(Op::less, moved, zero_index);
  const Term above = on_longs(Op::greater_equal, moved, size);
  if (rule == EdgeRule::wrap) {
    return choose_long(below, on_longs(Op::add, moved, size),
                       choose_long(above, on_longs(Op::subtract, moved, size), moved));
  }
  const Term outside = operate(Op::bit_or, Kind::boolean, {below, above});
  inside = operate(Op::bit_and, Kind::boolean,
                   {inside, operate(Op::complement, Kind::boolean, {outside})});
  const Term last = on_longs(Op::subtract, size, one_index);
  return choose_long(below, zero_index, choose_long(above, last, moved));
}

// The same for a step of a known sign, which can leave by only one end.
Term step_one_way(const Term& coordinate, std::int64_t step, const std::size_t& extent,
                  EdgeRule rule, Term& inside) {
  const Term moved = on_longs(Op::add, coordinate, host_long(step));
  const Term end = step < 0 ? zero_index : size_term(extent);
  const Term within = on_longs(step < 0 ? Op::greater_equal : Op::less, moved, end);
  if (rule == EdgeRule::wrap) {
    return choose_long(within, moved,
                       on_longs(step < 0 ? Op::add : Op::subtract, moved, size_term(extent)));
  }
  inside = inside.node == 0 ? within : operate(Op::bit_and, Kind::boolean, {inside, within});
  // Under a constant edge, any element will do.
  if (rule == EdgeRule::constant) return choose_long(within, moved, coordinate);

  return choose_long(within, moved, step < 0 ? end : on_longs(Op::subtract, end, one_index));
}

// Moves a coordinate with no test, and narrows the interior to where that stays within `extent`.
void step_inside(Coordinate& c, const Term& offset, Interval range, std::int64_t extent) {
  c = {on_longs(Op::add, c.value, offset),
       c.own,
       {c.shift.low + range.low, c.shift.high + range.high}};
  c.own->low = std::max(c.own->low, -c.shift.low);
  c.own->high = std::min(c.own->high, extent - c.shift.high);
}

// A traced offset within one extent of zero, so that no sum with it overflows.
Term near_offset(const Term& offset, std::int64_t extent, EdgeRule rule) {
  const Term size = host_long(extent);
  if (rule == EdgeRule::wrap) return on_longs(Op::remainder, offset, size);
  const Term least = host_long(-extent);
  return choose_long(on_longs(Op::less, offset, least), least,
                     choose_long(on_longs(Op::greater, offset, size), size, offset));
}

}  // namespace

CoordinateList split_index(const Term& index, AnyExtents extents) {
  CoordinateList coordinates;
  if (find_noted(index, extents, coordinates)) return coordinates;
  if (ShapeMarks* const marks = ShapeMarks::present()) {
    marks->split(index, extents, coordinates);
    return coordinates;
  }
  coordinates.resize(extents.size());
  const std::size_t volume = volume_of(extents);
  Term rest = convert(index, Kind::i64);
  for (std::size_t d = extents.size() - 1; d > 0; --d) {
    const Term above = quotient(rest, extents[d], volume);
    coordinates[d].value =
        on_longs(Op::subtract, rest, on_longs(Op::multiply, above, host_long(extents[d])));
    rest = above;
  }
  coordinates[0].value = rest;
  return coordinates;
}

void note_coordinates(const Term& index, const CoordinateList& coordinates, AnyExtents extents) {
  if (!tracing()) return;
  Recording& r = *active_recording;
  auto& notes = r.coordinates;
  // They stay in the order of their indices. Only a replay notes one that is not the latest.
  auto place = notes.empty() || notes.back().index <= index.node
                   ? notes.end()
                   : std::ranges::upper_bound(notes, index.node, {}, &NotedCoordinate::index);
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto& [value, own, shift] = coordinates[d];
    const NotedCoordinate note = {index.node, r.operand(value, Kind::i64), d, extents[d], own,
                                  shift};
    place = notes.insert(place, note) + 1;
  }
}

Term flat_index(std::span<const Term> coordinates, AnyExtents extents) {
  CoordinateList list;
  for (const Term& coordinate : coordinates) list.push_back({convert(coordinate, Kind::i64)});
  return join_index(list, extents);
}

void coordinates_of(const Term& index, AnyExtents extents, std::span<Term> coordinates) {
  std::ranges::transform(split_index(index, extents), coordinates.begin(), &Coordinate::value);
}

Term remap(const Term& index, AnyExtents extents, AnyExtents base, std::span<const int> sources,
           AnyExtents offsets) {
  const CoordinateList given = split_index(index, extents);
  CoordinateList coordinates;
  for (std::size_t d = 0; d < base.size(); ++d) {
    Coordinate& c = coordinates.emplace_back(sources[d] == no_axis ? Coordinate{zero_index}
                                                                   : given[sources[d]]);
    if (offsets.empty()) continue;
    c.value = on_longs(Op::add, c.value, host_long(offsets[d]));
    const auto step = static_cast<std::int64_t>(offsets[d]);
    c.shift = {c.shift.low + step, c.shift.high + step};
  }
  return join_index(coordinates, base);
}

Term broadcast_index(const Term& index, AnyExtents from, AnyExtents to) {
  if (std::ranges::equal(from, to)) return index;
  SmallVector<int, 4> sources;
  for (std::size_t d = 0; d < from.size(); ++d) {
    sources.push_back(from[d] == 1 ? no_axis : static_cast<int>(to.size() - from.size() + d));
  }
  return remap(index, to, from, {sources.data(), sources.size()});
}

Neighbour neighbour_of(const Term& index, AnyExtents extents, std::span<const Term> offsets,
                       EdgeRule rule) {
  if (ShapeMarks* const marks = ShapeMarks::present())
    return marks->neighbour(index, extents, offsets, rule);
  CoordinateList coordinates = split_index(index, extents);
  Term inside = true_term;
  bool tested = false;
  std::uint64_t distance = 0;
  SmallVector<std::pair<Term, std::uint64_t>, 4> traced_steps;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    Coordinate& c = coordinates[d];
    const auto extent = std::max<std::int64_t>(static_cast<std::int64_t>(extents[d]), 1);
    const bool interior = c.own != nullptr && c.own->interior;
    distance *= extent;
    Term offset = offsets[d];
    if (offset.node == 0) {
      const auto given = static_cast<std::int64_t>(host_bits(offset, Kind::i64));
      if (given == 0) continue;
      const bool near = given > -extent && given < extent;
      const std::int64_t step =
          !near && rule == EdgeRule::wrap ? given % extent : std::clamp(given, -extent, extent);
      offset = host_long(step);
      if (interior) {
        step_inside(c, offset, {step, step}, extent);
        distance += step;
        continue;
      }
      if (tracing()) {
        c = {step_one_way(c.value, step, extents[d], rule, inside)};
        tested = true;
        continue;
      }
    } else {
      offset = convert(offset, Kind::i64);
      const Interval range = interior ? host_range(*active_recording, offset.node) : Interval{};
      if (range.within({-extent, extent})) {
        step_inside(c, offset, range, extent);
        traced_steps.emplace_back(offset, volume_of(extents.subspan(d + 1)));
        continue;
      }
      offset = near_offset(offset, extent, rule);
    }
    c = {step_tested(c.value, offset, extents[d], rule, inside)};
    tested = true;
  }
  if (tested) return {join_index(coordinates, extents), inside};
  Term moved = on_longs(Op::add, index, host_long(distance));
  for (const auto& [offset, stride] : traced_steps) {
    moved = on_longs(Op::add, moved, on_longs(Op::multiply, offset, host_long(stride)));
  }
  note_coordinates(moved, coordinates, extents);
  return {moved, inside};
}

}  // namespace kiln::detail
