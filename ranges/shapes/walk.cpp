// Records the hooks of a walk, and finds out from them which way memory runs.
#include "ranges/shapes/walk.hpp"

#include <algorithm>

#include <kiln/ranges/shapes/reshape.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

// For each access of a hook, how much its index grows when one coordinate does by 1. That of the
// hook's index is `stride`. What is not linear counts as constant, which can cost only speed.
SmallVector<std::uint64_t, 32> growth_of_accesses(const Recording& r, Id first,
                                                  const CoordinateList& seeds, std::size_t axis,
                                                  std::size_t stride) {
  SmallVector<std::uint64_t, 32> accesses;
  SmallVector<std::uint64_t, 2048> growth(r.tape.size());
  const auto factor = [&](Id id) {
    return r.tape[id].op == Op::slot ? r.slots[r.tape[id].imm].bits : 0;
  };
  const Id last_seed =
      std::ranges::max(seeds, {}, [](const Coordinate& c) { return c.value.node; }).value.node;
  for (Id id = first; id < r.tape.size(); ++id) {
    const Node& node = r.tape[id];
    const Id a = node.in[0];
    const Id b = node.in[1];
    if (touches_memory(node.op)) accesses.push_back(growth[a]);
    if (id > last_seed && (growth[a] | growth[b]) == 0 && node.op != Op::index) continue;
    switch (node.op) {
      case Op::index: growth[id] = stride; break;
      case Op::add: growth[id] = growth[a] + growth[b]; break;
      case Op::subtract: growth[id] = growth[a] - growth[b]; break;
      case Op::multiply: growth[id] = growth[a] * factor(b) + factor(a) * growth[b]; break;
      case Op::cast:
      case Op::bound: growth[id] = growth[a]; break;
      default: break;
    }
    for (std::size_t d = 0; id <= last_seed && d < seeds.size(); ++d) {
      if (seeds[d].value.node == id) growth[id] = d == axis ? 1 : 0;
    }
  }
  return accesses;
}

}  // namespace

Walk::Walk(AnyExtents extents, std::size_t first_row, std::size_t first_middle,
           std::size_t first_column)
    : extents_(extents), firsts_{0, first_row, first_middle, first_column, extents.size()} {
  for (const std::size_t extent : extents)
    uses_.push_back({.high = static_cast<std::int64_t>(extent)});
}

AnyExtents Walk::extents_of(Group group) const {
  return extents_.subspan(firsts_[group], firsts_[group + 1] - firsts_[group]);
}

WalkShape::Interior Walk::interior_of(Group group) const {
  if (extents_of(group).size() != 1) return {0, volume_of(extents_of(group))};
  const AxisUse& use = uses_[firsts_[group]];
  return {static_cast<std::size_t>(use.low),
          static_cast<std::size_t>(std::max<std::int64_t>(use.high, 0))};
}

WalkShape Walk::shape() const {
  const auto size = [&](Group group) { return volume_of(extents_of(group)); };
  return {size(outer),        size(row),        size(middle),       size(column),
          interior_of(outer), interior_of(row), interior_of(column)};
}

bool Walk::needs_coordinates() const { return std::ranges::any_of(uses_, &AxisUse::used); }

IndexValue Walk::enter(Leaves place, bool interior) {
  const Term& index = place[0];
  coordinates_.clear();
  for (const Group group : {outer, row, middle, column}) {
    const AnyExtents extents = extents_of(group);
    if (extents.empty()) continue;
    const Term within =
        group == column ? operate(Op::subtract, Kind::i64, {index, place[1]}) : place[2 + group];
    for (const Coordinate& coordinate : split_index(within, extents)) {
      AxisUse& use = uses_[coordinates_.size()];
      use.interior = interior && extents.size() == 1;
      coordinates_.push_back({coordinate.value, &use});
    }
  }
  note_coordinates(index, coordinates_, extents_);
  return from_term<IndexValue>(index);
}

void Walk::trace_load(Trace& trace, std::string_view name, const AnyRange& range, bool interior) {
  const std::array<const Type*, place_parameters> parameters = {};
  const auto load = [&](Leaves place, std::span<Term> element) {
    range.load(enter(place, interior), element);
  };
  trace_hook(trace, name, AnyFunction::on_leaves(&range.type(), parameters, load));
}

void Walk::trace_store(Trace& trace, const AnyRange& range) {
  std::array<const Type*, place_parameters + 1> parameters = {};
  parameters.back() = &range.type();
  const auto store = [&](Leaves arguments, std::span<Term>) {
    range.store(enter(arguments, false), arguments.subspan(place_parameters));
  };
  trace_hook(trace, "store", AnyFunction::on_leaves(nullptr, parameters, store));
}

std::optional<std::size_t> Walk::contiguous_axis(const Trace& trace) const {
  if (!needs_coordinates() || extents_.back() == 1) return std::nullopt;
  const Recording& r = trace.recording();
  const Id first = r.hooks.back().scope;
  const auto neighbours = [](std::uint64_t growth) { return growth == 1 || -growth == 1; };
  const auto along_last = growth_of_accesses(r, first, coordinates_, extents_.size() - 1, 1);
  // An access that stays in place along a row, as a broadcast does, is served by the cache.
  const auto strided = [&](std::uint64_t growth) { return growth != 0 && !neighbours(growth); };
  std::optional<std::size_t> best;
  auto most = std::ranges::count_if(along_last, neighbours);
  if (std::ranges::count_if(along_last, strided) <= most) return best;
  std::size_t stride = extents_.back();
  for (std::size_t axis = extents_.size() - 1; axis-- > 0; stride *= extents_[axis]) {
    const auto along_axis = growth_of_accesses(r, first, coordinates_, axis, stride);
    std::ptrdiff_t count = 0;
    for (std::size_t k = 0; k < along_axis.size(); ++k) {
      count += strided(along_last[k]) && neighbours(along_axis[k]) ? 1 : 0;
    }
    if (count <= most || extents_[axis] == 1) continue;
    most = count;
    best = axis;
  }
  return best;
}

}  // namespace kiln::detail
